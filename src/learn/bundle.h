/* The master problem of a cutting-plane method:
 *
 *     minimise |w|^2 / 2 + C * max_i (offset_i + normal_i . w)
 *
 * Its dual gives each plane a share, with the shares summing to 1, and w = -C sum_i share_i
 * normal_i. An active-set method solves it exactly, after Wolfe (1976), updating one Cholesky
 * factor as planes enter and leave. Any shares give a true lower bound, so rounding can only slow
 * it down. */
#pragma once

#include "base/arena.h"

/* One run of memory without pointers, so that a checkpoint can hold it. */
typedef struct Bundle Bundle;

/* Holds the plane 0, as no risk is negative. `dims` is a multiple of 8. */
Bundle *bundle_new(size_t dims, Arena *arena);
size_t bundle_bytes(const Bundle *bundle);
void bundle_clear(Bundle *bundle);

/* When it is full, the plane that has been idle longest goes, or the two least used become one. */
void bundle_add(Bundle *bundle, const double *normal, double offset);

/* Writes the minimiser, and returns the lower bound. */
double bundle_solve(Bundle *bundle, double c, double *weights);
