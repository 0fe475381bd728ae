/* A structured SVM's risk, the weighted mean loss, along a line through the weights. It keeps each
 * row's score at a point and its rate of change along a direction, so only aiming reads all the
 * features. Weights are outputs x stride. All calls are collective. */
#pragma once

#include "learn/ssvm.h"

typedef struct Risk Risk;
Risk *risk_new(Team *team, const SsvmProblem *problem, Arena *bulk);

/* Starts afresh at `weights`, on the samples of `folds`. False when they have no weight. */
bool risk_place(Risk *risk, FoldSet folds, const double *weights);

/* Rounds `direction` to the one that it will follow. */
void risk_aim(Risk *risk, double *direction);

typedef struct {
    double at, value, slope;
} Probe;

/* The risk at the point + at * direction. */
Probe risk_probe(Risk *risk, double at);

/* Finds the plane offset + normal . w that touches the risk at `cut_at`, returns its offset, and
 * moves the point to `move_to`. */
double risk_cut(Risk *risk, double cut_at, double move_to, double *normal);

/* The weighted mean prediction_cost at the point. */
double risk_error(Risk *risk);
