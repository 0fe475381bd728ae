/* Choosing the examples of model/neighbours.h, and how many of them vote. */
#pragma once

#include "learn/rows.h"
#include "learn/team.h"
#include "model/neighbours.h"

/* A block has one row, whose target is its class, or none. Keeps up to MOST_EXAMPLES training rows,
 * chosen by a hash. With `k` 0 it takes the k that is most often right across folds. `scores`,
 * blocks x classes, gets each row's vote_scores among the examples of other folds. Collective;
 * `arena` owns the examples. */
bool knn_train(Team *team, const Rows *rows, int classes, int k, Arena *arena, Neighbours *examples,
               double *scores, Error *error);
