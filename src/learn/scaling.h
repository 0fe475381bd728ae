/* The mean and spread of each feature across ranks, for standardising. */
#pragma once

#include "learn/rows.h"
#include "learn/team.h"

/* Writes one block's features, count x dims, so that callers can keep theirs in any compact form,
 * or pick columns. Runs on many threads at once, a few times for each block that has rows. */
typedef void RowFiller(const void *context, size_t block, float *features, Arena *scratch);

typedef struct {
    const Rows *rows;
    RowFiller *fill; /* NULL: the blocks' own `features` */
    const void *context;
} RowSource;

const float *row_source_features(const RowSource *source, size_t block, Arena *scratch);

/* A value for each column. A constant column has scale 0. */
typedef struct {
    float *mean, *scale;
    float *reach; /* the largest standardised magnitude */
} Scaling;

/* Over the rows in `folds`, whatever their weights and ranges. Collective; `arena` owns it. */
bool scaling_measure(Team *team, const RowSource *source, FoldSet folds, Arena *arena,
                     Scaling *scaling, Error *error);
