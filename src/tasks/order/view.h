/* A photograph and its mask, made ready for the features of any method. */
#pragma once

#include "features/boundary.h"
#include "tasks/order/orderer.h"

typedef struct {
    SegmentGraph graph; /* with narrow gaps closed */
    MaskKind kind;
    float unit;       /* graph_unit */
    ColourPlanes lab; /* of at most ORDER_WORKING_PIXELS */
} View;

/* The graph that truth and scores refer to: a band of void is closed, and other gaps stay. */
SegmentGraph mask_graph(LabelMap mask, int32_t void_id, Arena *arena);

/* The arena owns it. */
const View *view_new(Image photo, Mask mask, Arena *arena);
