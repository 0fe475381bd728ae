#include "model/trees.h"

#include "base/numeric.h"

#include <omp.h>
#include <string.h>

/* A batch's bins stay in the first-level cache while every tree reads them. */
enum { BATCH_ROWS = 512 };

void forest_mark_used(Forest *forest) {
    memset(forest->used, 0, forest->dims * sizeof *forest->used);
    for (size_t i = 0; i < (size_t)forest->trees << forest->depth; i++)
        forest->used[forest->features[i]] |= forest->thresholds[i] != TREE_NO_SPLIT;
}

void forest_save(const Forest *forest, Section section) {
    size_t trees = forest->trees, width = (size_t)1 << forest->depth, dims = forest->dims;
    section_put(section, "base", (Array){ARRAY_F32, 1, {1}, &forest->base});
    section_put(section, "cuts", (Array){ARRAY_F32, 2, {dims, TREE_BINS}, forest->cuts});
    section_put(section, "features", (Array){ARRAY_U16, 2, {trees, width}, forest->features});
    section_put(section, "thresholds", (Array){ARRAY_U8, 2, {trees, width}, forest->thresholds});
    section_put(section, "leaves", (Array){ARRAY_F32, 2, {trees, width}, forest->leaves});
}

static bool is_sound(const Forest *forest) {
    for (size_t i = 0; i < (size_t)forest->trees << forest->depth; i++)
        if (forest->features[i] >= forest->dims || forest->thresholds[i] > TREE_NO_SPLIT)
            return false;
    for (int i = 0; i < forest->dims * TREE_BINS; i++)
        if (i % TREE_BINS && forest->cuts[i] < forest->cuts[i - 1])
            return false;
    return true;
}

bool forest_load(Section section, int dims, Arena *arena, const Forest **forest, Error *error) {
    Array base = {ARRAY_F32, 1, {1}, NULL}, cuts = {ARRAY_F32, 2, {dims, TREE_BINS}, NULL};
    Array leaves = {ARRAY_F32, 2, {ANY_SIZE, ANY_SIZE}, NULL};
    if (!section_get(section, "base", &base, error) ||
        !section_get(section, "cuts", &cuts, error) ||
        !section_get(section, "leaves", &leaves, error))
        return false;
    size_t trees = leaves.shape[0], width = leaves.shape[1];
    if (dims > FOREST_MOST_DIMS || trees > 1 << 20 || width < 2 || width > 1 << TREE_MOST_DEPTH ||
        width & (width - 1))
        return fail(error, "the trees in %sleaves have an impossible shape", section.prefix);
    Array features = {ARRAY_U16, 2, {trees, width}, NULL};
    Array thresholds = {ARRAY_U8, 2, {trees, width}, NULL};
    if (!section_get(section, "features", &features, error) ||
        !section_get(section, "thresholds", &thresholds, error))
        return false;
    Forest *loaded = NEW(arena, Forest, 1);
    *loaded = (Forest){
        .dims = dims,
        .trees = (int)trees,
        .depth = __builtin_ctzl(width),
        .base = *(const float *)base.data,
        .cuts = (float *)cuts.data,
        .features = (uint16_t *)features.data,
        .thresholds = (uint8_t *)thresholds.data,
        .leaves = (float *)leaves.data,
        .used = NEW(arena, bool, dims),
    };
    if (!is_sound(loaded))
        return fail(error, "the trees in %sfeatures hold an impossible split", section.prefix);
    forest_mark_used(loaded);
    *forest = loaded;
    return true;
}

void forest_predict_bins(const Forest *forest, BinSpan rows, float *scores) {
    _Alignas(ARENA_ALIGNMENT) uint8_t codes[BATCH_ROWS];
    _Alignas(ARENA_ALIGNMENT) float sums[BATCH_ROWS];
    for (size_t start = 0; start < rows.count; start += BATCH_ROWS) {
        BinSpan batch = {rows.columns, rows.first + start, MIN(BATCH_ROWS, rows.count - start)};
        size_t padded = round_up(batch.count, TREE_ROW_STEP);
        for (size_t i = 0; i < padded; i++)
            sums[i] = forest->base;
        for (int index = 0; index < forest->trees; index++) {
            Tree tree = forest_tree(forest, index);
            memset(codes, 0, padded);
            tree_descend(tree, 0, tree.depth, batch, codes);
            tree_add_leaves(tree, codes, padded, sums);
        }
        memcpy(scores + start, sums, batch.count * sizeof *scores);
    }
}

/* One of the two is set. */
typedef struct {
    const float *rows;
    const float *const *columns;
} Features;

static void predict_batch(const Forest *forest, Features input, size_t first, size_t count,
                          int8_t *bins, float *scores) {
    int8_t *columns[FOREST_MOST_DIMS], *next = bins;
    size_t padded = round_up(count, TREE_ROW_STEP), dims = forest->dims;
    for (size_t feature = 0; feature < dims; feature++) {
        columns[feature] = forest->used[feature] ? next : bins; /* where any bins will do */
        if (!forest->used[feature])
            continue;
        if (padded > count)
            memset(next + count, 0, padded - count);
        if (input.columns)
            tree_bin(forest->cuts + feature * TREE_BINS, input.columns[feature] + first, count,
                     next);
        next += padded;
    }
    for (size_t row = 0; input.rows && row < count; row += TREE_ROW_STEP)
        for (size_t feature = 0; feature < dims; feature++)
            if (forest->used[feature])
                tree_bin_strided(forest->cuts + feature * TREE_BINS,
                                 input.rows + (first + row) * dims + feature, dims,
                                 MIN(TREE_ROW_STEP, count - row), columns[feature] + row);
    forest_predict_bins(forest, (BinSpan){(const int8_t *const *)columns, 0, count},
                        scores + first);
}

static void predict(const Forest *forest, Features input, size_t count, float *scores,
                    Arena *scratch) {
    size_t room = (size_t)(FOREST_MOST_DIMS / forest->dims) * TREE_ROW_STEP;
    size_t batch = MIN(BATCH_ROWS, room), bytes = batch * forest->dims;
    int threads = count < 8 * batch || omp_in_parallel() ? 1 : omp_get_max_threads();
    ArenaMark mark = arena_mark(scratch);
    int8_t *bins = NEW(scratch, int8_t, threads * bytes);
#pragma omp parallel for schedule(dynamic, 2) num_threads(threads)
    for (size_t first = 0; first < count; first += batch)
        predict_batch(forest, input, first, MIN(batch, count - first),
                      bins + omp_get_thread_num() * bytes, scores);
    arena_rewind(scratch, mark);
}

void forest_predict(const Forest *forest, const float *rows, size_t count, float *scores,
                    Arena *scratch) {
    predict(forest, (Features){.rows = rows}, count, scores, scratch);
}

void forest_predict_columns(const Forest *forest, const float *const *columns, size_t count,
                            float *scores, Arena *scratch) {
    predict(forest, (Features){.columns = columns}, count, scores, scratch);
}
