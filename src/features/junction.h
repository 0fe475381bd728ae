/* Features of the three branches of a junction, after Jia, Gallagher, Chang and Chen (2012): the
 * angles to the other two, and SIFT turned along the branch, on the photograph and on a binary
 * image of the boundaries. */
#pragma once

#include "features/sift.h"
#include "regions/graph.h"

enum { JUNCTION_DIMS = 2 + 2 * SIFT_DIMS };

/* sectors[i] is the angle that the segment on the left of branch i takes up; they sum to 2 pi. */
void junction_sectors(const SegmentGraph *graph, const Junction *junction, float sectors[3]);

/* 100 on the boundaries and 0 elsewhere, in at most 640 x 480 pixels. */
Plane boundary_image(const SegmentGraph *graph, Arena *arena);

/* Writes JUNCTION_DIMS values for each branch, `stride` apart. Both planes show the mask's view, at
 * any size. Any thread may call it. */
void junction_features(const SegmentGraph *graph, const Junction *junction, Plane photo,
                       Plane boundaries, size_t stride, float *features);
