#include "model/tree.h"

#include "base/numeric.h"
#include "kernels/kernels.h"

_Static_assert((int)TREE_BINS == (int)SEARCH_BINS, "the kernels search a tree's cuts");

static void bin_portably(const float *restrict cuts, const float *restrict values, size_t count,
                         int8_t *restrict bins) {
    for (size_t i = 0; i < count; i++) {
        int bin = 0;
#pragma GCC unroll 6
        for (int step = TREE_BINS / 2; step; step /= 2)
            bin += step & -(values[i] > cuts[bin + step - 1]);
        bins[i] = (int8_t)bin;
    }
}

void tree_bin(const float cuts[TREE_BINS], const float *values, size_t count, int8_t *bins) {
    const Searches *searches = kernels()->searches;
    size_t done = searches->bin ? searches->bin(cuts, values, count, bins) : 0;
    if (done < count)
        bin_portably(cuts, values + done, count - done, bins + done);
}

void tree_bin_strided(const float cuts[TREE_BINS], const float *values, size_t stride, size_t count,
                      int8_t *bins) {
    float column[TREE_ROW_STEP];
    for (size_t i = 0; i < count; i++)
        column[i] = values[i * stride];
    if (count)
        tree_bin(cuts, column, count, bins);
}

void tree_add_leaves(Tree tree, const uint8_t *codes, size_t count, float *scores) {
    const Searches *searches = kernels()->searches;
    size_t done = searches->add_leaves
                      ? searches->add_leaves(tree.leaves, tree.depth, codes, count, scores)
                      : 0;
    for (size_t i = done; i < count; i++)
        scores[i] += tree.leaves[codes[i]];
}

static INLINE uint8_t pick(int8_t bin, int8_t threshold, uint8_t low, uint8_t high) {
    return bin > threshold ? high : low;
}

/* Takes the rows at `node`, whose code is `code`, down by 1 to 3 `levels`: as many splits as the
 * registers hold. Codes at the level that they reach are `spacing` apart. */
static INLINE void descend_subtree(Tree tree, int node, uint8_t code, int spacing, int levels,
                                   BinSpan rows, uint8_t *restrict codes) {
    const int8_t *bins[8] = {0};
    int8_t limits[8] = {0};
    uint8_t ends[8] = {0};
    for (int level = 0; level < levels; level++)
        for (int i = 0; i < 1 << level; i++) {
            bins[(1 << level) + i] = rows.columns[tree.features[(node << level) + i]] + rows.first;
            limits[(1 << level) + i] = (int8_t)tree.thresholds[(node << level) + i];
        }
    for (int i = 0; i < 1 << levels; i++)
        ends[i] = (uint8_t)(code + i * spacing);
#define PICK(split, low, high) pick(bins[split][row], limits[split], low, high)
#define LAST(split)                                                                                \
    PICK(split, ends[2 * (split) - (1 << levels)], ends[2 * (split) + 1 - (1 << levels)])
    size_t count = round_up(rows.count, TREE_ROW_STEP);
#pragma omp simd
    for (size_t row = 0; row < count; row++) {
        uint8_t end = levels == 1   ? LAST(1)
                      : levels == 2 ? PICK(1, LAST(2), LAST(3))
                                    : PICK(1, PICK(2, LAST(4), LAST(5)), PICK(3, LAST(6), LAST(7)));
        codes[row] = codes[row] == code ? end : codes[row];
    }
#undef LAST
#undef PICK
}

static INLINE void descend_levels(Tree tree, int from, int levels, BinSpan rows, uint8_t *codes) {
    int spacing = 1 << (tree.depth - from - levels);
    for (int i = 0; i < 1 << from; i++)
        if (tree.thresholds[(1 << from) + i] != TREE_NO_SPLIT)
            descend_subtree(tree, (1 << from) + i, (uint8_t)(i << (tree.depth - from)), spacing,
                            levels, rows, codes);
}

KERNEL static void descend(Tree tree, int from, int to, BinSpan rows, uint8_t *codes) {
    int odd = (to - from) % 3;
    if (odd == 1)
        descend_levels(tree, from, 1, rows, codes);
    if (odd == 2)
        descend_levels(tree, from, 2, rows, codes);
    for (int level = from + odd; level < to; level += 3)
        descend_levels(tree, level, 3, rows, codes);
}

void tree_descend(Tree tree, int from, int to, BinSpan rows, uint8_t *codes) {
    descend(tree, from, to, rows, codes);
}
