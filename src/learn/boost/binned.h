/* The rows as boosting reads them: a column of bins for each feature, with the rows of one fold
 * together, so that every pass is a few long runs through memory. */
#pragma once

#include "learn/boost.h"

struct BinnedRows {
    int dims;
    float *cuts;      /* dims x TREE_BINS */
    int8_t **columns; /* each of `length` */
    size_t length;    /* with the gaps between folds, which start at multiples of TREE_ROW_STEP */
    size_t fold_first[FOLDS + 1], fold_count[FOLDS + 1];
    size_t *block_first, *block_count;
    float *targets, *weights;
    uint32_t *keys; /* a hash of the sample's id and the row's place in it */
};

static inline BinSpan binned_span(const BinnedRows *binned, size_t first, size_t count) {
    return (BinSpan){(const int8_t *const *)binned->columns, first, count};
}
