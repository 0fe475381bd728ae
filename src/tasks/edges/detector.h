/* Occlusion boundaries and the segments that they enclose, by any of the task's methods. */
#pragma once

#include "image/resize.h"
#include "tasks/task.h"

/* A photograph needs no more pixels than this, and may have any number. Its working size has its
 * shape, and no more pixels than this or than it has. */
enum { EDGE_WORKING_PIXELS = 320 * 240 };

typedef struct EdgeDetector EdgeDetector;

/* The arena owns the detector, which threads may share. */
bool edge_detector_load(Section section, Arena *arena, const EdgeDetector **detector, Error *error);

/* Small regions, and the belief that each two neighbours are parted by a boundary. */
typedef struct Hierarchy Hierarchy;

/* This is all the cost; the calls below are cheap. The arena owns the result. */
const Hierarchy *edge_detect(const EdgeDetector *detector, Image photo, Arena *arena);

/* The same for a query, unless a task with which it shares its work has done it. */
const Hierarchy *edge_detect_query(const EdgeDetector *detector, const Query *query, Arena *arena);

/* Connected segments at the working size, with ids from 0 to *count - 1. A `detail` of 0 is as
 * learned; toward 1 is finer and toward -1 coarser. Finer segments nest within coarser ones. */
LabelMap edge_segments(const Hierarchy *hierarchy, double detail, Arena *arena, int *count);

/* At the working size, 0 to 1: on each pixel whose right or lower neighbour lies in another small
 * region, the belief that a boundary parts them; 0 elsewhere. */
Plane edge_belief(const Hierarchy *hierarchy, Arena *arena);
