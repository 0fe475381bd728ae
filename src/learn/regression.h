/* Linear regression across ranks, with separate weights for each of several groups of rows, such
 * as the rows of an image. Ranks exchange only normal equations and gradients. Both fits are
 * collective steps, and write groups x (dims + 1) weights, a group's last being its bias. A group
 * without rows gets the weights of the nearest that has some. */
#pragma once

#include "learn/rows.h"
#include "learn/team.h"

/* A row is its features, a one, and its target. */
enum { REGRESSION_EXTRA = 2 };

typedef struct {
    const char *name; /* for progress */
    size_t samples;   /* of this rank */
    const Origin *origins;
    int groups, dims;
    size_t most_rows; /* of one sample in one group */
    float reach;      /* no feature or target is larger; see GramSource */
    /* Writes the rows and returns their count, which may be 0. Runs on many threads at once. */
    size_t (*fill)(const void *context, size_t sample, int group, float *rows);
    const void *context;
    /* Optional: an exchange of features under which a row is as true as before. The fit counts each
     * row both ways. */
    const int *mirror;
} Regression;

/* Of the residual r = prediction - target. */
typedef enum {
    REGRESS_SQUARED,
    REGRESS_ABSOLUTE,
    REGRESS_FRACTIONAL, /* |exp(r) - 1|, for targets that are logarithms */
} RegressionLoss;

typedef struct {
    double ridge;        /* the penalty on a weight's square, for each row and unit of variance */
    double held_out_rms; /* of least squares with it; NaN without held-out rows */
} Ridge;

/* Picks the ridge with the least squared error on the held-out rows of a few groups. */
bool regression_tune(Team *team, const Regression *problem, Split split, Ridge *ridge,
                     Error *error);

/* Minimises each group's sum of losses, with the ridge's penalty on its weights. Least squares is
 * exact. The other losses start from it, and take gradient steps preconditioned by its normal
 * equations, which match their expected curvature, so that few are needed. */
bool regression_fit(Team *team, const Regression *problem, RegressionLoss loss, double ridge,
                    float *weights, Error *error);

/* Least squares with no weight below zero, by Lawson and Hanson's active sets. */
bool regression_fit_nonnegative(Team *team, const Regression *problem, float *weights,
                                Error *error);
