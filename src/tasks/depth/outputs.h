/* The files that the depth task writes. Prediction.extra is the Facets, or NULL. */
#pragma once

#include "tasks/depth/method.h"

/* The units a metre of the 16-bit PNG: 1000, or the largest of 500, 200, 100, 50, ... in which the
 * farthest finite depth fits. */
double depth_png_scale(Plane depth);

extern const Output DEPTH_OUTPUTS[];
