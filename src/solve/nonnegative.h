/* The x >= 0 that minimises x^T G x / 2 - load . x for a positive semidefinite G: non-negative
 * least squares, given its normal equations. By Lawson and Hanson's active sets (1974), which are
 * quick while few of x are positive. */
#pragma once

#include "base/arena.h"

/* G is size x size, in rows `stride` apart. The arena is left as it was. */
void nonnegative_solve(const double *gram, int stride, const double *load, int size, Arena *arena,
                       double *x);
