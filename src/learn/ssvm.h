/* The one-slack cutting-plane structured SVM (Joachims, Finley and Yu 2009), with Franc and
 * Sonnenburg's line search (OCAS). It minimises
 *
 *     |w|^2 / 2 + C * sum_samples max_y [cost(y) + score(y) - score(truth)] / total weight
 *
 * where a labelling's score is any whole-number combination of the scores of the sample's rows. A
 * problem therefore never touches features: it is asked for the most violated labelling given the
 * scores. That makes the line search cheap, as scores are linear in w, and a cutting plane costs
 * only the rows whose coefficients changed since the last one.
 *
 * Ranks sum one plane in whole numbers, and rank 0 solves the master problem, whose value bounds
 * the optimum from below. All calls are collective. */
#pragma once

#include "learn/byte_rows.h"

/* One sample. Its rows come in groups, each an example with one weight. */
typedef struct {
    const RowBlock *block;
    size_t groups;
    const int16_t *weights; /* of each group, from 0 to SSVM_MOST_WEIGHT */
    const float *scores;    /* rows x outputs */
} SsvmSample;

enum { SSVM_MOST_WEIGHT = 4095 };

/* The functions run on many threads at once. */
typedef struct {
    const ByteRows *rows;
    int outputs, group_rows;
    /* Finds the labelling y with the largest cost(y) + score(y) - score(truth), and writes that as
     * (the return value) + sum_i coefficients[i] * scores[i], with the weights multiplied in. */
    double (*most_violated)(const void *context, const SsvmSample *sample, int16_t *coefficients);
    /* The weighted cost of the labelling that scores highest. */
    double (*prediction_cost)(const void *context, const SsvmSample *sample);
    const void *context;
} SsvmProblem;

typedef struct {
    double objective, gap; /* the gap is over the objective */
    int iterations;
} SsvmOutcome;

/* Starts at w = 0. The solver lives in `bulk`. */
typedef struct Ssvm Ssvm;
Ssvm *ssvm_new(Team *team, const SsvmProblem *problem, Arena *bulk);

/* One step of learn/step.h. It goes on from the last solution, and while `folds` stay the same from
 * its planes too, so a path of rising C costs little more than its end. */
bool ssvm_solve(Ssvm *solver, const char *name, FoldSet folds, double c, double tolerance,
                SsvmOutcome *outcome, Error *error);

/* The solution's weighted mean prediction_cost; NaN when `folds` hold no rows. */
double ssvm_error(Ssvm *solver, FoldSet folds);

Linear ssvm_model(const Ssvm *solver, Arena *arena);
