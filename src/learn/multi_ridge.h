/* Many weighted ridge regressions on the same rows, solved together by conjugate gradients.
 * Problem k minimises
 *
 *     sum_i weight_ik (row_i . w_k - target_ik)^2 + penalty_k |w_k|^2.
 *
 * A weight of zero leaves a row out, so targets that only some rows have, and every fold of a
 * cross-validation, share one pass over the rows an iteration. Nothing is factored, and the work is
 * linear in the rows. All operands are whole numbers small enough for BLAS to be exact, so the
 * result is the same for any ranks and threads. */
#pragma once

#include "learn/team.h"

enum { RIDGE_ROW_STEPS = 1 << 13 };

typedef struct {
    size_t count; /* of this rank's rows */
    int dims, problems;
    const int16_t *rows;     /* count x dims, RIDGE_ROW_STEPS to a unit; no row is longer than 4 */
    const float *weights;    /* count x problems, from 0 to 1 */
    const float *targets;    /* count x problems, from -64 to 64 */
    const double *penalties; /* positive */
} MultiRidge;

/* Fills `solutions`, dims x problems, once every residual has shrunk to `tolerance` of its start.
 * Collective; one step of learn/step.h. */
bool multi_ridge_solve(Team *team, const char *name, const MultiRidge *ridge, double tolerance,
                       double *solutions, Error *error);
