/* Depth as 16-bit pictures. */
#pragma once

#include "tasks/task.h"

/* Of the finite depths; without any, `farthest` is 0. */
typedef struct {
    float nearest, farthest;
    bool has_sky;
} DepthExtremes;

DepthExtremes depth_extremes(Plane depth);
/* After a change to the map. Bars that it gained are no sky. */
void extremes_update(DepthExtremes *extremes, Plane depth);

/* The units a metre of depth_png: 1000, or the largest of 500, 200, 100, 50, ... in which the
 * farthest depth fits. */
double depth_png_scale(DepthExtremes extremes);
/* Sky is 0. */
Bytes depth_png(Plane depth, double scale, Arena *arena);

bool disparity_range_check(DisparityRange range, Error *error);
/* From the nearest depth to the farthest, or to the sky. */
DisparityRange disparity_range(DepthExtremes extremes);
/* Even in inverse depth, from white at `near` to black at `far`. */
Bytes disparity_png(Plane depth, DisparityRange range, Arena *arena);
Bytes disparity_pgm(Plane depth, DisparityRange range, Arena *arena);
