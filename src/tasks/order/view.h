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

/* The arena owns it. */
const View *view_new(Image photo, Mask mask, Arena *arena);
