#include "learn/boost/binned.h"

#include "base/numeric.h"
#include "base/parallel.h"
#include "base/random.h"
#include "learn/row_sample.h"

#include <float.h>
#include <string.h>

enum { ROWS_FOR_CUTS = 16384 };

static void radix_sort(float *values, size_t count, Arena *scratch) {
    int32_t *keys = NEW_COPY(scratch, int32_t, values, count),
            *spare = NEW(scratch, int32_t, count);
    for (int shift = 0; shift < 32; shift += 8) {
        size_t starts[257] = {0};
        uint32_t sign = 1U << 31;
        for (size_t i = 0; i < count; i++)
            starts[(((uint32_t)ordered_bits(keys[i]) ^ sign) >> shift & 255) + 1]++;
        for (int digit = 1; digit < 256; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            spare[starts[((uint32_t)ordered_bits(keys[i]) ^ sign) >> shift & 255]++] = keys[i];
        int32_t *sorted = spare;
        spare = keys;
        keys = sorted;
    }
    memcpy(values, keys, count * sizeof *values);
}

/* Keeps at most `most` copies of each value. */
static size_t thin_repeats(float *sorted, size_t count, size_t most) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept < most || sorted[kept - most] != sorted[i])
            sorted[kept++] = sorted[i];
    return kept;
}

/* Quantiles, closer together in the tails, where a rare class tends to lie. */
static void place_cuts(float *sorted, size_t count, float *cuts) {
    size_t distinct = count > 0;
    for (size_t i = 1; i < count; i++)
        distinct += sorted[i] != sorted[i - 1];
    bool every_gap = distinct <= TREE_BINS;
    count = thin_repeats(sorted, count, every_gap ? 1 : 1 + count / 256);
    int placed = 0;
    for (size_t at = 1; at < count && placed < TREE_BINS - 1; at++) {
        double even = (placed + 1.0) / TREE_BINS;
        double quantile = 0.25 * even + 0.75 * even * even * (3 - 2 * even);
        if (sorted[at] == sorted[at - 1] || (!every_gap && (double)at < quantile * (double)count))
            continue;
        float middle = (float)(0.5 * sorted[at - 1] + 0.5 * sorted[at]);
        cuts[placed++] = middle < sorted[at] ? middle : sorted[at - 1];
    }
    while (placed < TREE_BINS)
        cuts[placed++] = FLT_MAX;
}

typedef struct {
    BinnedRows *binned;
    const float *rows;
    size_t count;
} CutSample;

static bool cut_feature(void *context, size_t feature, Arena *scratch, Error *error) {
    (void)error;
    const CutSample *sample = context;
    float *values = NEW(scratch, float, sample->count);
    for (size_t i = 0; i < sample->count; i++) {
        float value = sample->rows[i * sample->binned->dims + feature];
        values[i] = value > -FLT_MAX ? MIN(value, FLT_MAX) : -FLT_MAX;
    }
    radix_sort(values, sample->count, scratch);
    place_cuts(values, sample->count, sample->binned->cuts + feature * TREE_BINS);
    return true;
}

static bool find_cuts(Team *team, const Rows *rows, BinnedRows *binned, Arena *arena,
                      Error *error) {
    ArenaMark mark = arena_mark(arena);
    CutSample sample = {.binned = binned};
    sample.rows = rows_sample(team, rows, TRAINING_FOLDS, ROWS_FOR_CUTS, 0, arena, &sample.count);
    bool ok = parallel_for(rows->dims, cut_feature, &sample, error);
    arena_rewind(arena, mark);
    return team_agree(team, ok, error);
}

static void place_blocks(const Rows *rows, BinnedRows *binned) {
    for (int fold = 0; fold <= FOLDS; fold++) {
        size_t next = binned->fold_first[fold] = binned->length;
        for (size_t i = 0; i < rows->block_count; i++)
            if (rows->blocks[i].origin.fold == fold) {
                binned->block_first[i] = next;
                next += binned->block_count[i] = rows->blocks[i].count;
            }
        binned->fold_count[fold] = next - binned->length;
        binned->length = round_up(next, TREE_ROW_STEP);
    }
    /* Room to read past the last block. An odd number of lines spreads the columns in the cache. */
    binned->length = (binned->length + TREE_ROW_STEP) | TREE_ROW_STEP;
}

static void bin_block(const RowBlock *block, size_t first, BinnedRows *binned) {
    size_t dims = binned->dims;
    for (size_t row = 0; row < block->count; row += TREE_ROW_STEP)
        for (size_t feature = 0; feature < dims; feature++)
            tree_bin_strided(
                binned->cuts + feature * TREE_BINS, block->features + row * dims + feature, dims,
                MIN(TREE_ROW_STEP, block->count - row), binned->columns[feature] + first + row);
    Random random = {hash_text(block->origin.id, "boost")};
    for (size_t row = 0; row < block->count; row++)
        binned->keys[first + row] = (uint32_t)random_bits(&random);
}

bool boost_bin(Team *team, const Rows *rows, Arena *bulk, BinnedRows **result, Error *error) {
    if (rows->dims < 1 || rows->dims > FOREST_MOST_DIMS)
        return fail(error, "trees take 1 to %d features, not %d", FOREST_MOST_DIMS, rows->dims);
    BinnedRows *binned = *result = NEW_ZERO(bulk, BinnedRows, 1);
    binned->dims = rows->dims;
    binned->cuts = NEW(bulk, float, (size_t)rows->dims *TREE_BINS);
    binned->block_first = NEW(bulk, size_t, rows->block_count);
    binned->block_count = NEW(bulk, size_t, rows->block_count);
    place_blocks(rows, binned);
    if (!find_cuts(team, rows, binned, bulk, error))
        return false;
    binned->columns = NEW(bulk, int8_t *, rows->dims);
    int8_t *bins = NEW_ZERO(bulk, int8_t, binned->length * rows->dims);
    for (int feature = 0; feature < rows->dims; feature++)
        binned->columns[feature] = bins + feature * binned->length;
    binned->targets = NEW(bulk, float, binned->length);
    binned->weights = NEW(bulk, float, binned->length);
    binned->keys = NEW(bulk, uint32_t, binned->length);
#pragma omp parallel for schedule(guided)
    for (size_t i = 0; i < rows->block_count; i++)
        bin_block(&rows->blocks[i], binned->block_first[i], binned);
    boost_retarget(binned, rows);
    return true;
}

void boost_retarget(BinnedRows *binned, const Rows *rows) {
#pragma omp parallel for schedule(guided)
    for (size_t i = 0; i < rows->block_count; i++) {
        const RowBlock *block = &rows->blocks[i];
        for (size_t row = 0; row < block->count; row++) {
            binned->targets[binned->block_first[i] + row] =
                block->targets ? block->targets[row] : 0;
            binned->weights[binned->block_first[i] + row] =
                block->weights ? block->weights[row] : 1;
        }
    }
}

void boost_scores(const BinnedRows *binned, const Forest *forest, size_t block, float *scores) {
    BinSpan rows = binned_span(binned, binned->block_first[block], binned->block_count[block]);
    forest_predict_bins(forest, rows, scores);
}
