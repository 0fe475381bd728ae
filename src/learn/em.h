/* EM for model/mixture.h across ranks. It climbs the log likelihood, sum_rows ln f(D, v), and an
 * iteration is one sum of each cluster's moments.
 *
 * Every cluster also holds a few imagined samples from a prior Gaussian. One that loses its real
 * samples falls back to that prior, and no covariance can become singular. */
#pragma once

#include "learn/rows.h"
#include "learn/team.h"
#include "model/mixture.h"

typedef struct {
    const char *name; /* for progress */
    int clusters;
    /* One cluster: an earlier, broader fit. NULL stands for a very narrow one at zero. */
    const Mixture *prior;
} EmSettings;

/* Targets are D; weights are not read. The clusters start as copies of the prior, spread along D.
 * Collective; one step of learn/step.h. `arena` owns the result. */
bool em_train(Team *team, const Rows *rows, FoldSet folds, const EmSettings *settings, Arena *arena,
              Mixture *mixture, Error *error);
