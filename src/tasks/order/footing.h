/* Where each segment meets the ground, as if the scene were a pop-up card: a point on level ground
 * is nearer the lower it is in the image, and an upright thing is as near as its foot. The ground
 * is taken to be the segment with the most weight low in the image. */
#pragma once

#include "regions/graph.h"

/* Means over a segment's pixels. Rows are in the image's height. */
typedef struct {
    float base;    /* the row where the segment ends, straight down; for the ground, its own row */
    float foot;    /* the row of the first ground at or under it */
    float stacked; /* the changes of segment on the way there */
    float is_ground;
} Footing;

/* One for each segment, in the arena. */
const Footing *segment_footings(const SegmentGraph *graph, Arena *arena);
