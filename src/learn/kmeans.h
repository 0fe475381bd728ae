/* k-means across ranks: centres that minimise the sum of squared distances from each row to its
 * nearest. Greedy k-means++ on a bounded sample seeds them (Arthur and Vassilvitskii, 2007).
 * Lloyd's steps, over-relaxed, then run on ever larger shares of the rows, the last on all of them;
 * each is one sum of clusters x dims integers. Weights and targets are not read. */
#pragma once

#include "learn/rows.h"
#include "learn/team.h"

/* Fills `centres`, clusters x dims, and the sum of squared distances to them. With fewer distinct
 * rows than clusters some centres repeat; with no rows they are zero. */
bool kmeans_train(Team *team, const Rows *rows, FoldSet folds, int clusters, uint64_t seed,
                  float *centres, double *inertia, Error *error);
