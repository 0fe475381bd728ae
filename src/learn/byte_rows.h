/* Standardised features at one byte each, as the SVMs read them.
 *
 * A quarter of the memory of floats is also a quarter of the time of a pass, and sums of whole
 * numbers are the same in any order. */
#pragma once

#include "learn/scaling.h"
#include "model/linear.h"

typedef struct {
    Rows rows; /* origins, counts, targets and weights are still the caller's; features are not read
                */
    int stride;                /* dims, a constant column for the bias, and zeros */
    const float *mean, *scale; /* dims: as in Linear */
    const float *step;         /* stride: the standardised value of one unit in each column */
    int8_t *const *bytes;      /* for each block, count x stride */
} ByteRows;

/* Standardises by the training folds. With `fill` NULL it reads the blocks' `features`, whose
 * memory can then go. `bulk` owns the result. Collective. */
bool byte_rows_pack(Team *team, const Rows *rows, RowFiller *fill, const void *context, Arena *bulk,
                    ByteRows *packed, Error *error);

/* The weights of the byte columns, as whole numbers of a unit. */
typedef struct {
    int outputs;
    float unit;
    int16_t *levels; /* outputs x stride */
} ByteWeights;

/* Rounds weights of standardised features, outputs x stride, into `rounded`, whose `levels` are the
 * caller's; `weights` become what was kept of them. */
void byte_weights_round(const ByteRows *packed, double *weights, ByteWeights *rounded);

/* Adds the scores of one of this rank's blocks to `scores`, count x outputs. */
void byte_rows_score(const ByteRows *packed, const ByteWeights *weights, size_t block,
                     float *scores);

/* Scores, count x outputs, of this rank's block under a map that was trained on `packed`: what
 * linear_predict gives, to within the rounding to bytes. Any thread may call it. */
void byte_rows_predict(const ByteRows *packed, const Linear *linear, size_t block, float *scores,
                       Arena *scratch);
