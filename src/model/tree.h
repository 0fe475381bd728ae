/* One complete tree, evaluated on columns of binned features.
 *
 * No row follows a pointer. Every split is compared for 64 rows at a time, and the answers pick
 * among constants, so nothing branches on the data.
 * A row's place is one byte, its code: the leftmost leaf below the node that it has reached. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    TREE_BINS = 64,
    TREE_NO_SPLIT = TREE_BINS - 1, /* a threshold that no bin exceeds */
    TREE_MOST_DEPTH = 8,
    TREE_ROW_STEP = 64, /* arrays of rows have room for a multiple of this */
};

/* Node 1 is the root, and node n has the children 2n and 2n + 1. A row goes to the second if its
 * bin exceeds the threshold. No node below one of TREE_NO_SPLIT splits. 2^depth entries each. */
typedef struct {
    int depth;
    uint16_t *features;
    uint8_t *thresholds;
    float *leaves;
} Tree;

/* Rows `first` to `first + count` of columns[feature][row]. */
typedef struct {
    const int8_t *const *columns;
    size_t first, count;
} BinSpan;

/* bins[i] = how many of the first TREE_BINS - 1 `cuts`, which ascend, lie below values[i]. */
void tree_bin(const float cuts[TREE_BINS], const float *values, size_t count, int8_t *bins);

/* The same for a feature of `count` <= TREE_ROW_STEP rows that lie `stride` floats apart. */
void tree_bin_strided(const float cuts[TREE_BINS], const float *values, size_t stride, size_t count,
                      int8_t *bins);

/* Moves rows that stand at level `from` down to level `to`. At level 0 every code is 0. */
void tree_descend(Tree tree, int from, int to, BinSpan rows, uint8_t *codes);

/* scores[i] += the leaf codes[i] */
void tree_add_leaves(Tree tree, const uint8_t *codes, size_t count, float *scores);
