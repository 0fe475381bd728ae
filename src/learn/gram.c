#include "learn/gram.h"

#include "base/numeric.h"
#include "base/parallel.h"
#include "base/simd.h"

#include <cblas.h>
#include <string.h>

enum {
    BATCH_VALUES = 1 << 20, /* rounded at a time */
    LEAST_BATCH_ROWS = 256, /* for BLAS to run at full speed */
    TILE = 256,             /* columns of the result that one thread takes */
    EXACT_ROWS = 1 << 22,   /* whose products a double sums without rounding */
    MOST_CALLS = 64,        /* that share the filling of a batch */
};

typedef struct {
    const GramSource *source;
    size_t first, count; /* samples */
    double *steps;       /* a slot of most_rows for each */
    size_t *filled;
} Batch;

KERNEL static void round_to_steps(const float *values, size_t count, float scale, double *steps) {
    for (size_t i = 0; i < count; i++) {
        float scaled = values[i] * scale;
        scaled = scaled > -GRAM_STEPS ? scaled : -GRAM_STEPS;
        steps[i] = rintf(scaled < GRAM_STEPS ? scaled : GRAM_STEPS);
    }
}

static bool fill_slots(void *context, size_t call, Arena *scratch, Error *error) {
    (void)error;
    const Batch *batch = context;
    const GramSource *source = batch->source;
    size_t dims = source->dims, slot = source->most_rows * dims;
    size_t calls = MIN(batch->count, MOST_CALLS);
    float *rows = NEW(scratch, float, slot);
    for (size_t i = call; i < batch->count; i += calls) {
        ArenaMark mark = arena_mark(scratch);
        batch->filled[i] = source->fill(source->context, batch->first + i, rows, scratch);
        round_to_steps(rows, batch->filled[i] * dims, GRAM_STEPS / source->reach,
                       batch->steps + i * slot);
        arena_rewind(scratch, mark);
    }
    return true;
}

/* Closes the gaps between the slots, and returns the number of rows. */
static size_t pack_slots(const Batch *batch) {
    size_t dims = batch->source->dims, rows = 0;
    for (size_t i = 0; i < batch->count; i++) {
        if (rows != i * batch->source->most_rows)
            memmove(batch->steps + rows * dims, batch->steps + i * batch->source->most_rows * dims,
                    batch->filled[i] * dims * sizeof(double));
        rows += batch->filled[i];
    }
    return rows;
}

/* Adds to the lower triangle. */
static void add_products(const double *steps, int rows, int dims, double *sums) {
    int tiles = (dims + TILE - 1) / TILE;
#pragma omp parallel for collapse(2) schedule(dynamic)
    for (int down = 0; down < tiles; down++) {
        for (int across = 0; across < tiles; across++) {
            int top = down * TILE, left = across * TILE, height = MIN(TILE, dims - top);
            double *tile = sums + (size_t)top * dims + left;
            if (across == down)
                cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, height, rows, 1, steps + top,
                            dims, 1, tile, dims);
            else if (across < down)
                cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, height, TILE, rows, 1,
                            steps + top, dims, steps + left, dims, 1, tile, dims);
        }
    }
}

static void move_to_totals(double *sums, size_t dims, int64_t *totals) {
    for (size_t i = 0; i < dims; i++) {
        for (size_t j = 0; j <= i; j++) {
            *totals++ += (int64_t)sums[i * dims + j];
            sums[i * dims + j] = 0;
        }
    }
}

bool gram_sum(Team *team, const GramSource *source, double *gram, Error *error) {
    SCOPED Arena arena = {0};
    size_t dims = source->dims, triangle = dims * (dims + 1) / 2;
    size_t batch_rows = MAX(BATCH_VALUES / dims, LEAST_BATCH_ROWS);
    size_t slots = MAX(MIN(batch_rows / MAX(source->most_rows, 1), source->samples), 1);
    Batch batch = {.source = source,
                   .steps = NEW(&arena, double, slots * source->most_rows * dims),
                   .filled = NEW(&arena, size_t, slots)};
    int64_t *totals = NEW_ZERO(&arena, int64_t, triangle);
    memset(gram, 0, dims * dims * sizeof *gram);
    bool ok = true;
    for (size_t pending = 0; ok && batch.first < source->samples; batch.first += slots) {
        batch.count = MIN(slots, source->samples - batch.first);
        ok = parallel_for(MIN(batch.count, MOST_CALLS), fill_slots, &batch, error);
        size_t rows = ok ? pack_slots(&batch) : 0;
        if (rows)
            add_products(batch.steps, (int)rows, (int)dims, gram);
        if ((pending += rows) >= EXACT_ROWS) {
            move_to_totals(gram, dims, totals);
            pending = 0;
        }
    }
    ok = team_agree(team, ok, error);
    if (ok) {
        move_to_totals(gram, dims, totals);
        team->sum(team, totals, triangle);
        double unit = square((double)source->reach / GRAM_STEPS);
        for (size_t i = 0, next = 0; i < dims; i++)
            for (size_t j = 0; j <= i; j++)
                gram[i * dims + j] = gram[j * dims + i] = (double)totals[next++] * unit;
    }
    return ok;
}

/* Rows moved and scaled into [-1, 1], with a last column for the weight. */
typedef struct {
    const Rows *rows;
    FoldSet folds;
    float *centre, *inverse_reach;
    float heaviest;
} Boxed;

static void find_box(Team *team, Boxed *boxed, Arena *arena) {
    size_t dims = boxed->rows->dims, count = 2 * dims + 1;
    float *tops = NEW(arena, float, count); /* of the values, their negatives, and the weights */
    for (size_t j = 0; j < count; j++)
        tops[j] = -INFINITY;
    for (size_t i = 0; i < boxed->rows->block_count; i++) {
        const RowBlock *block = &boxed->rows->blocks[i];
        for (size_t row = 0; in_folds(boxed->folds, block->origin) && row < block->count; row++) {
            const float *values = block->features + row * dims;
            for (size_t j = 0; j < dims; j++) {
                tops[j] = MAX(tops[j], values[j]);
                tops[dims + j] = MAX(tops[dims + j], -values[j]);
            }
            tops[2 * dims] = MAX(tops[2 * dims], block->weights ? block->weights[row] : 1);
        }
    }
    team_max_floats(team, tops, count, arena);
    for (size_t j = 0; j < dims; j++) {
        float high = tops[j], low = -tops[dims + j];
        boxed->centre[j] = (high + low) / 2;
        boxed->inverse_reach[j] = high - low > 1e-30f ? 2 / (high - low) : 1;
    }
    boxed->heaviest = tops[2 * dims];
}

static size_t fill_boxed(const void *context, size_t sample, float *rows, Arena *scratch) {
    (void)scratch;
    const Boxed *boxed = context;
    const RowBlock *block = &boxed->rows->blocks[sample];
    size_t dims = boxed->rows->dims, count = in_folds(boxed->folds, block->origin) * block->count;
    for (size_t row = 0; row < count; row++, rows += dims + 1) {
        float root = sqrtf((block->weights ? block->weights[row] : 1) / boxed->heaviest);
        const float *values = block->features + row * dims;
        for (size_t j = 0; j < dims; j++)
            rows[j] = root * (values[j] - boxed->centre[j]) * boxed->inverse_reach[j];
        rows[dims] = root;
    }
    return count;
}

static void unbox(const Boxed *boxed, const double *gram, Moments *moments) {
    size_t dims = boxed->rows->dims;
    const double *sums = gram + dims * (dims + 1);
    double weight = sums[dims];
    moments->weight = weight * boxed->heaviest;
    for (size_t i = 0; i < dims; i++) {
        moments->mean[i] = boxed->centre[i] + sums[i] / weight / boxed->inverse_reach[i];
        for (size_t j = 0; j < dims; j++)
            moments->covariance[i * dims + j] =
                (gram[i * (dims + 1) + j] - sums[i] * sums[j] / weight) / weight /
                ((double)boxed->inverse_reach[i] * boxed->inverse_reach[j]);
    }
}

bool gram_moments(Team *team, const Rows *rows, FoldSet folds, Arena *arena, Moments *moments,
                  Error *error) {
    size_t dims = rows->dims;
    *moments = (Moments){0, NEW_ZERO(arena, double, dims), NEW_ZERO(arena, double, dims *dims)};
    ArenaMark mark = arena_mark(arena);
    Boxed boxed = {rows, folds, NEW(arena, float, dims), NEW(arena, float, dims), 0};
    find_box(team, &boxed, arena);
    bool ok = true;
    if (boxed.heaviest > 0) {
        GramSource source = {rows->block_count, rows->dims + 1, 0, 1, fill_boxed, &boxed};
        for (size_t i = 0; i < rows->block_count; i++)
            source.most_rows = MAX(source.most_rows, rows->blocks[i].count);
        double *gram = NEW(arena, double, (dims + 1) * (dims + 1));
        ok = gram_sum(team, &source, gram, error);
        if (ok)
            unbox(&boxed, gram, moments);
    }
    arena_rewind(arena, mark);
    return ok;
}
