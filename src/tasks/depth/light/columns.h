/* Features as a plane each, with a value for every cell, and the ways of pooling that make them. */
#pragma once

#include "tasks/depth/light/cues.h"

enum { MOST_COLUMNS = 128 };

typedef struct {
    Arena *arena;
    Size grid;
    int count;
    const float *items[MOST_COLUMNS];
} Columns;

/* Each of these adds one feature, and returns it. */
Plane column_add(Columns *columns, Plane values);
Plane column_new(Columns *columns); /* for the caller to fill */
Plane column_constant(Columns *columns, float value);
Plane column_difference(Columns *columns, Plane values, Plane less);

/* The value some rows further down, or in the nearest row to that. */
Plane grid_shifted(Plane values, int down, Arena *arena);
/* In each cell, the mean over its segment. */
Plane grid_segment_means(Plane values, const uint16_t *segments, Arena *arena);
/* Weights may be NULL. */
float grid_mean(Plane values, const float *weights);

/* The rows and columns that a segment's points span. */
typedef struct {
    int area, left, right, top, bottom;
} Extent;

/* One for each segment. */
const Extent *segment_extents(Size grid, const uint16_t *segments, Arena *arena);
