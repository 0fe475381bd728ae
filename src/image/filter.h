/* Linear filters. Borders are replicated. */
#pragma once

#include "image/image.h"

/* Correlates rows with `across` and columns with `down`, each of 2 * radius + 1 taps. */
Plane plane_filter(Plane plane, const float *across, const float *down, int radius, Arena *arena);

/* A Gaussian, cut at three sigma. */
Plane plane_blur(Plane plane, float sigma, Arena *arena);

/* Central differences, halved; one-sided at the borders. */
void plane_gradient(Plane plane, Arena *arena, Plane *along_x, Plane *along_y);
