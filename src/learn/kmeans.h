/* k-means across ranks. */
#pragma once

#include "learn/rows.h"
#include "learn/team.h"

/* Fills `centres`, clusters x dims, and the sum of squared distances to them. */
bool kmeans_train(Team *team, const Rows *rows, FoldSet folds, int clusters, uint64_t seed,
                  float *centres, double *inertia, Error *error);
