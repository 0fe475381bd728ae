/* The files that the depth task writes. */
#pragma once

#include "tasks/depth/method.h"

/* What Prediction.extra points to. */
typedef struct {
    Camera camera; /* with a focal length */
    Facets facets;
} DepthExtra;

/* The units a metre of the 16-bit PNG: 1000, or the largest of 500, 200, 100, 50, ... in which the
 * farthest finite depth fits. */
double depth_png_scale(Plane depth);

extern const Output DEPTH_OUTPUTS[];
