/* Resizing maps that have holes. */
#pragma once

#include "image/image.h"

typedef struct {
    Plane log_depth; /* the mean of ln(metres) over what is known of a pixel; 0 where nothing is */
    Plane known;     /* the share of a pixel that is known, 0 to 1 */
} MaskedDepth;

/* As plane_resize, on the logarithm, and leaving out what is unknown: 0 in `depth`. */
MaskedDepth depth_resize_masked(Plane depth, int width, int height, Arena *arena);
