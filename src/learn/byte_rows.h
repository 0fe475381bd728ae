/* Standardised features at one byte each, as the SVMs read them.
 *
 * A quarter of the memory of floats is also a quarter of the time of a pass, and sums of whole
 * numbers are the same in any order. */
#pragma once

#include "learn/rows.h"
#include "learn/team.h"
#include "model/linear.h"

/* Writes one block's features, count x dims, so that callers can keep theirs in any compact form,
 * or pick columns. Runs on many threads at once, twice for each block. */
typedef void RowFiller(const void *context, size_t block, float *features, Arena *scratch);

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

/* Scores, count x outputs, of this rank's block under a map that was trained on `packed`: what
 * linear_predict gives, to within the rounding to bytes. Any thread may call it. */
void byte_rows_predict(const ByteRows *packed, const Linear *linear, size_t block, float *scores,
                       Arena *scratch);
