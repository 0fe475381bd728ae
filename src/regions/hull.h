/* The convex hulls of segments, over their pixels' corners, by Andrew's monotone chain. */
#pragma once

#include "regions/graph.h"

/* A point lies offset - (normal_x * x + normal_y * y) inside each edge, in corner coordinates. */
typedef struct {
    int edge_count;
    const float *normal_x, *normal_y, *offset;
    float area, perimeter;
} Hull;

/* One for each segment, in the arena. */
const Hull *segment_hulls(const SegmentGraph *graph, Arena *arena);

/* The distance to the hull's outline from within; negative outside. */
float hull_depth(const Hull *hull, float x, float y);
