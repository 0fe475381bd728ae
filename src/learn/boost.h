/* Gradient-boosted trees across ranks, on binned features and summed histograms: each tree is a
 * Newton step (Friedman, 2001; Chen and Guestrin, 2016) on
 *
 *     sum_rows weight * loss(target, score + tree(row)) + l2 * sum_leaves value^2 / 2.
 *
 * All sums are over integers, so the forest is the same for any ranks and threads. The arenas own
 * the results. */
#pragma once

#include "learn/rows.h"
#include "learn/team.h"
#include "model/trees.h"

typedef enum {
    LOSS_SQUARED,
    LOSS_HUBER,
    LOSS_LOGISTIC, /* targets from 0 to 1 */
} BoostLoss;

typedef struct {
    const char *name; /* for progress */
    BoostLoss loss;
    int trees, depth; /* at most; a depth of 1 to TREE_MOST_DEPTH */
    double learning_rate, huber_width;
    double l2,
        least_leaf_weight; /* in sums of weight x curvature, which for classes is p (1 - p) */
    double row_share, feature_share; /* drawn anew for each tree; badly fitted rows more often */
    int patience; /* trees without a better held-out loss before it stops; 0: keep all */
    uint64_t seed;
} BoostSettings;

BoostSettings boost_defaults(const char *name, BoostLoss loss);

/* Features as one byte each. It keeps no hold on the rows, whose memory can then go. */
typedef struct BinnedRows BinnedRows;
bool boost_bin(Team *team, const Rows *rows, Arena *bulk, BinnedRows **binned, Error *error);

/* Replaces the targets and weights by those of `rows`, whose blocks have the same counts. */
void boost_retarget(BinnedRows *binned, const Rows *rows);

typedef struct {
    const Forest *forest;
    int trees;            /* that it kept */
    double held_out_loss; /* NaN without held-out rows, when it also does not stop early */
} BoostResult;

bool boost_train(Team *team, const BinnedRows *binned, Split split, const BoostSettings *settings,
                 Arena *arena, BoostResult *result, Error *error);

/* scores[row] for this rank's block number `block`: what forest_predict gives for its features.
 * The forest was trained on `binned`. Not collective; any thread may call it. */
void boost_scores(const BinnedRows *binned, const Forest *forest, size_t block, float *scores);
