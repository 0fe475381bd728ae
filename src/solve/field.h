/* A quadratic field on a grid: the x that minimises
 *
 *     sum trust[i] (x[i] - target[i])^2 + sum across[i] (x[i + 1] - x[i])^2
 *                                       + sum down[i] (x[i + width] - x[i])^2,
 *
 * by conjugate gradients with a multigrid preconditioner, in time linear in the grid. To ask for a
 * difference other than 0 between neighbours, give `step_across` and `step_down`. */
#pragma once

#include "image/image.h"

/* Every array is width x height. Weights are not negative, and some trust is positive. The last
 * column of `across` and the last row of `down` are not read. */
typedef struct {
    int width, height;
    const float *target, *trust;
    const float *across, *down;
    const float *step_across, *step_down; /* both NULL for zeros */
} Field;

/* Stops when the error has fallen to about `tolerance` of the target's: 1e-2 is plenty for a
 * depth map, and 1e-6 is the most that floats give. The arena owns the result. */
Plane field_solve(const Field *field, float tolerance, Arena *arena);
