/* Principal component analysis across ranks: the orthogonal directions u that maximise the variance
 * u . C u, which are the leading eigenvectors of the covariance C. The ranks sum C, and rank 0
 * finds them. Collective; `arena` owns the result. */
#pragma once

#include "learn/rows.h"
#include "learn/team.h"
#include "model/projection.h"

/* Direction k has the length variance_k^(-whitening / 2): `whitening` 0 keeps distances, and 1
 * gives every component unit variance. Those without variance stay finite. Each direction's largest
 * entry is positive. `components` is at most rows->dims. */
bool pca_train(Team *team, const Rows *rows, FoldSet folds, int components, double whitening,
               Arena *arena, Projection *projection, Error *error);

/* The same rows, projected, in `bulk`. Not collective. */
Rows pca_apply(const Projection *projection, const Rows *rows, Arena *bulk);
