/* Over-segmentation by the watershed of an edge map: each pixel goes where a drop of water on it
 * would run (Cousty, Bertrand, Najman and Couprie, 2009). The arena owns the results. */
#pragma once

#include "regions/merge.h"

/* Connected regions, with ids from 0 to count - 1. */
typedef struct {
    LabelMap map;
    int count;
} Regions;

/* A pixel runs to the lowest of its four neighbours; on level ground, up or to the left. */
Regions watershed(Plane relief, Arena *arena);

/* The side between two pixels of different regions. */
typedef struct {
    int32_t pixel, next; /* offsets; `next` is to the right or below */
    int32_t border;      /* the number of the two regions in `borders` */
} Crack;

typedef struct {
    PairTable borders; /* lower id first */
    LIST(Crack) cracks;
} Outlines;

Outlines region_outlines(LabelMap map, Arena *arena);

/* Each border's mean of the higher pixel at its cracks. */
float *border_heights(const Outlines *outlines, Plane relief, Arena *arena);

/* With a value for each border. */
Adjacency region_adjacency(Regions regions, const Outlines *outlines, const float *values,
                           Arena *arena);

/* The watershed, less specks and the borders whose mean height is at most `level`, and merged
 * further if it has more than `most` regions. */
Regions oversegment(Plane relief, float level, int most, Arena *arena);
