/* Depth maps as pictures. */
#pragma once

#include "image/image.h"

/* In ln(metres). */
typedef struct {
    float near, far;
} DepthRange;

/* Spans nearly all the known, finite depths of `count` maps. */
DepthRange depth_range(const Plane *maps, int count, Arena *arena);

/* Yellow is near and dark blue far, evenly in log depth; sky is pale blue and unknown grey. A bar
 * beneath gives the scale in metres. At most PREVIEW_PIXELS; the arena owns it. */
Image depth_preview(Plane depth, DepthRange range, Arena *arena);
