/* Dense symmetric positive definite systems, without LAPACK, and alike on every CPU. */
#pragma once

#include <stdbool.h>

/* Overwrites the lower triangle of `matrix`, size x size, with L such that L L^T is the matrix.
 * Reads no other part. False if it is not positive definite. */
bool cholesky_factor(double *matrix, int size);

/* Overwrites `vector` with the solution. */
void cholesky_solve(const double *factor, int size, double *vector);
