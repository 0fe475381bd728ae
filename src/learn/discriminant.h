/* Fisher's linear discriminant across ranks, learned from differences as in KISSME (Koestinger and
 * others, 2012): the directions u that maximise
 *
 *     u . Between u / u . (Within + shrinkage * mean variance * I) u,
 *
 * where the two are the second moments of the differences of pairs that are unlike and alike.
 * Collective; `arena` owns the result. */
#pragma once

#include "learn/rows.h"
#include "learn/team.h"

typedef struct {
    Rows within, between; /* either may have no rows */
    FoldSet folds;
    int components; /* at most the rows' dims */
    double shrinkage;
} Discriminant;

/* Gives components x dims, the best first, each scaled so that the denominator is 1. */
bool discriminant_train(Team *team, const Discriminant *problem, Arena *arena,
                        const float **directions, Error *error);
