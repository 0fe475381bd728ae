/* Sparse Cholesky factorisation, for solving many systems with one pattern of nonzeros.
 *
 * Unknowns are eliminated by least degree. The ordering takes size^2 / 8 bytes, so this suits up
 * to some ten thousand unknowns. The arena owns the matrix. */
#pragma once

#include "base/arena.h"

typedef struct SparseMatrix SparseMatrix;

/* First say which entries may be nonzero, then plan; the diagonal always may. */
SparseMatrix *sparse_new(int size, Arena *arena);
void sparse_allow(SparseMatrix *matrix, int row, int column);
void sparse_plan(SparseMatrix *matrix, Arena *arena);

/* Zeroes the entries and returns them, for the caller to fill. An allowed entry and its mirror
 * image are the one value at sparse_slot. */
double *sparse_clear(SparseMatrix *matrix);
int sparse_slot(const SparseMatrix *matrix, int row, int column);

/* The matrix is positive semidefinite. An unknown that it leaves open is solved as 0. */
void sparse_factor(SparseMatrix *matrix);
/* Overwrites `vector` with the solution. */
void sparse_solve(const SparseMatrix *matrix, double *vector);
