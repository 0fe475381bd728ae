/* A bounded sample of all ranks' rows. */
#pragma once

#include "learn/rows.h"
#include "learn/team.h"

/* The features of about `limit` rows in `folds`, and never more, chosen and ordered by a hash:
 * `chosen` x dims floats in the arena, the same on every rank however the samples are shared. */
float *rows_sample(Team *team, const Rows *rows, FoldSet folds, size_t limit, uint64_t seed,
                   Arena *arena, size_t *chosen);
