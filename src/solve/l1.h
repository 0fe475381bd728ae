/* The x that minimises a sum of sparse terms, each |target - a . x|, or max(target - a . x, 0) for
 * a lower bound, which holds exactly once its factors are large enough.
 *
 * The dual linear programme, to maximise target . y with A^T y = 0 and y in a box, is solved by
 * Mehrotra's predictor-corrector method, as Portnoy and Koenker (1997) do for regression. */
#pragma once

#include "base/arena.h"

enum { L1_MOST_UNKNOWNS = 6 };

/* A weight is part of the factors and the target. A term's unknowns differ. */
typedef struct {
    int count;
    int unknowns[L1_MOST_UNKNOWNS];
    float factors[L1_MOST_UNKNOWNS];
    float target;
    bool is_bound;
} L1Term;

/* Stops when the duality gap is `tolerance` of the objective. The arena owns the result. */
double *l1_solve(const L1Term *terms, size_t count, int unknowns, double tolerance, Arena *arena);
