/* Torralba and Oliva's way to make truth: sort the photographs by depth, estimate the depth of a
 * few, and fit a polynomial from rank to depth.
 *
 * The fit is by least squares, of the highest degree up to three that the known values support and
 * that never turns back among them. Beyond their ranks it goes on along the line through its ends.
 */
#pragma once

#include "learn/team.h"

enum { RANK_FIT_TERMS = 4 };

typedef struct {
    double rank, value;
} RankedValue;

typedef struct {
    int degree;
    double middle, reach; /* of the known ranks */
    double coefficients[RANK_FIT_TERMS];
} RankFit;

/* `known` are this process's. False when all of them together have fewer than two different ranks.
 * Collective. */
bool rank_fit(Team *team, const RankedValue *known, size_t count, RankFit *fit);
double rank_fit_value(const RankFit *fit, double rank);
