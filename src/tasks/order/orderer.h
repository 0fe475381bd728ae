/* Which segment is in front of which, by any of the task's methods. */
#pragma once

#include "regions/graph.h"
#include "tasks/task.h"

/* A photograph needs no more pixels than this, and may have any number. */
enum { ORDER_WORKING_PIXELS = 320 * 240 };

typedef struct Orderer Orderer;

/* The arena owns the orderer, which threads may share. */
bool orderer_load(Section section, Arena *arena, const Orderer **orderer, Error *error);

/* The arena owns all of it. */
typedef struct {
    SegmentGraph graph;
    const int *layers; /* of each segment; 0 is nearest, and two that touch never share one */
    int layer_count;
    /* For each contact, the probability that the segment in the lower layer is in front. */
    const float *confidences;
    /* Each segment's mean, in metres: infinity for sky, NaN if unknown. NULL when the method gives
     * none. */
    const float *depths;
} Ordering;

/* Automatic segments are less often whole objects, and a ranker learns what that changes. */
typedef enum { MASK_GIVEN, MASK_AUTOMATIC, MASK_KINDS } MaskKind;
static const char *const MASK_KIND_NAMES[MASK_KINDS] = {"given", "automatic"};

typedef struct {
    LabelMap map;
    int32_t void_id; /* negative when there is none */
    MaskKind kind;
} Mask;

/* The query's photo shows the mask's view at any size. */
Ordering order_segments(const Orderer *orderer, const Query *query, Mask mask, Arena *arena);
