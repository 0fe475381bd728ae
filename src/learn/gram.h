/* Sums of outer products across ranks: normal equations and covariances.
 *
 * Every value is rounded to a whole number of steps, so BLAS adds the products without rounding
 * and the sums are the same in any order and on any CPU. They hold 2^33 rows at full scale.
 * The caller owns the results, which every rank gets. */
#pragma once

#include "learn/rows.h"
#include "learn/team.h"

enum { GRAM_STEPS = 1 << 15 };

typedef struct {
    size_t samples; /* of this rank */
    int dims;
    size_t most_rows; /* that one sample gives */
    /* Values are clamped to +-reach and rounded to reach / GRAM_STEPS, so centre the columns and
     * scale them alike. A power of two keeps small whole numbers exact. */
    float reach;
    /* Writes a sample's rows, count x dims, and returns the count, which may be 0. Runs on many
     * threads at once. For least squares, add a column of ones and the targets; to weight a row,
     * multiply it by the root of its weight. */
    size_t (*fill)(const void *context, size_t sample, float *rows, Arena *scratch);
    const void *context;
} GramSource;

/* gram = the sum of row^T row, dims x dims, with both triangles filled. One collective sum. */
bool gram_sum(Team *team, const GramSource *source, double *gram, Error *error);

typedef struct {
    double weight;      /* of all rows; with 0 the rest is zero too */
    double *mean;       /* dims */
    double *covariance; /* dims x dims, divided by the weight */
} Moments;

/* The weighted moments of the rows in `folds`, whatever the columns' ranges. */
bool gram_moments(Team *team, const Rows *rows, FoldSet folds, Arena *arena, Moments *moments,
                  Error *error);
