/* The matrix product, for table.h. A panel of up to TILE_STRIPS strips of the right side stays in
 * the cache while tiles of rows pass it; a tile's sums stay in registers. Each sum runs in order,
 * so it depends neither on the tile's shape nor on how the caller divides the rows. */
#pragma once

enum { PER_STRIP = LANES / WIDTH, MOST_ROWS = 8, MOST_SUMS = 24, CACHE_LINE = 64 };

/* Constants of each inlined copy of the micro-kernel. */
typedef struct {
    Precision precision;
    int rows, across; /* `across` counts vectors */
} TileShape;

/* What a panel's tiles share. They read the next panel, a little at each step of this one. */
typedef struct {
    uintptr_t ahead;
    size_t ahead_step;
#ifdef HAS_SHORT_SUMS
    const struct RunPlan *plan; /* or NULL */
#endif
} Panel;

OPERATION Floats dot_words(Precision precision, Floats sums, Ints left, Ints right) {
    if (precision == PRECISION_BYTE)
        return dot_bytes(sums, left, right);
#ifdef HAS_BFLOAT16
    if (precision == PRECISION_BFLOAT16)
        return dot_bfloat16(sums, left, right);
#endif
    return multiply_add((Floats)left, (Floats)right, sums);
}

/* Not a loop: gcc unrolls nested ones too late to keep the sums in registers. */
#define IF_ROW(i, work) ((i) < shape.rows ? work(i) : (void)0)
#define EACH_ROW(work)                                                                             \
    (work(0), IF_ROW(1, work), IF_ROW(2, work), IF_ROW(3, work), IF_ROW(4, work), IF_ROW(5, work), \
     IF_ROW(6, work), IF_ROW(7, work))

OPERATION void add_row(TileShape shape, Word left, const Ints *right, Floats *sums) {
    UNROLLED
    for (int j = 0; j < shape.across; j++)
        sums[j] = dot_words(shape.precision, sums[j], (int32_t)left + (Ints){0}, right[j]);
}

#ifdef HAS_SHORT_SUMS
#include "kernels/isa/short_sums.h"
#endif

/* Rows past the `last` repeat it, and are never stored. */
OPERATION void accumulate(TileShape shape, const Operand *left, size_t row, size_t last,
                          const Packed *right, size_t column, Panel *panel, Floats *sums) {
    const Word *rows[MOST_ROWS] = {left->words + row * left->row_step};
    UNROLLED
    for (size_t i = 1; i < (size_t)shape.rows; i++)
        rows[i] = rows[i - 1] + (i <= last ? left->row_step : 0);
    const Word *strips = right->words + column / LANES * right->strip_step;
    size_t strip_step = right->strip_step, right_step = right->word_step;
    size_t left_step = shape.precision == PRECISION_FLOAT ? left->word_step : 1;
    size_t k = 0, remaining = right->depth;
    uintptr_t address = panel->ahead, stride = panel->ahead_step;
#ifdef HAS_SHORT_SUMS
    if (shape.precision == PRECISION_BYTE && panel->plan) {
        panel->ahead = accumulate_runs(shape, panel->plan, rows, strips, address, stride, sums);
        return;
    }
#endif
    do {
        Ints words[TILE_STRIPS * PER_STRIP];
        UNROLLED
        for (int j = 0; j < shape.across; j++)
            words[j] = INTS_AT(strips + j / PER_STRIP * strip_step + j % PER_STRIP * WIDTH);
        if (shape.across == TILE_STRIPS * PER_STRIP) {
            __builtin_prefetch((const void *)address, 0, 2); /* NOLINT(performance-no-int-to-ptr) */
            address += stride;
        }
#define ADD_ROW(i) add_row(shape, rows[i][k], words, sums + (i)*shape.across)
        EACH_ROW(ADD_ROW);
        strips += right_step, k += left_step;
    } while (--remaining);
    panel->ahead = address;
}

static const float ZEROS[TILE_STRIPS * LANES];

/* One row of a tile, from its sums to the result. */
OPERATION void finish_row(TileShape shape, const Multiplication *job, size_t row, size_t column,
                          const Floats *sums, float *result) {
    const float *bias = job->bias ? job->bias + column : ZEROS;
    if (shape.precision == PRECISION_BYTE) {
        const float *scales = job->right.scales + column, *totals = job->right.sums + column;
        Floats step = all(job->left.ranges[row].step), low = all(job->left.ranges[row].low);
        UNROLLED
        for (int j = 0; j < shape.across * WIDTH; j += WIDTH) {
            Floats rest = multiply_add(FLOATS_AT(totals + j), low, FLOATS_AT(bias + j));
            if (job->adds)
                rest += FLOATS_AT(result + j);
            FLOATS_AT(result + j) =
                multiply_add(sums[j / WIDTH], FLOATS_AT(scales + j) * step, rest);
        }
    } else if (job->bias || job->left.ranges) {
        Floats step = all(job->left.ranges ? job->left.ranges[row].step : 1);
        UNROLLED
        for (int j = 0; j < shape.across * WIDTH; j += WIDTH)
            FLOATS_AT(result + j) = multiply_add(sums[j / WIDTH], step, FLOATS_AT(bias + j));
    } else {
        UNROLLED
        for (int j = 0; j < shape.across * WIDTH; j += WIDTH)
            FLOATS_AT(result + j) = sums[j / WIDTH];
    }
}

OPERATION void multiply_tile(TileShape shape, const Multiplication *job, size_t row, size_t column,
                             Panel *panel) {
    bool is_real = shape.precision != PRECISION_BYTE, resumes = is_real && job->adds;
    size_t last = job->left.rows - 1 - row, stride = job->result.stride;
    float *result = matrix_row(job->result, row) + column;
    Floats sums[MOST_SUMS];
    const float *start = resumes ? result : ZEROS;
    size_t start_step = resumes ? stride : 0;
    UNROLLED
    for (size_t n = 0; n < (size_t)shape.rows * shape.across; n++)
        if (is_real)
            sums[n] = FLOATS_AT(start + MIN(n / shape.across, last) * start_step +
                                n % shape.across * WIDTH);
        else
            sums[n] = all(0);
    accumulate(shape, &job->left, row, last, &job->right, column, panel, sums);
    UNROLLED
    for (int n = 0; n < shape.rows * shape.across; n++)
        if (!is_real)
            sums[n] = dot_as_floats(sums[n]);
#define FINISH_ROW(i)                                                                              \
    ((i) < last + 1                                                                                \
         ? finish_row(shape, job, row + (i), column, sums + (i)*shape.across, result + (i)*stride) \
         : (void)0)
    EACH_ROW(FINISH_ROW);
    for (size_t i = 0; job->gelu && i < MIN((size_t)shape.rows, last + 1); i++) {
        UNROLLED
        for (int j = 0; j < shape.across * WIDTH; j += WIDTH)
            FLOATS_AT(result + i * stride + j) = gelu_of(FLOATS_AT(result + i * stride + j));
    }
}

typedef void Tile(const Multiplication *job, size_t row, size_t column, Panel *panel);

/* For panels of `strips`: the tile of `rows`, and one of half as many for the last rows. */
typedef struct {
    int strips, rows;
    Tile *whole, *half;
} Tiling;

/* Each tile is a function of its own, or the compiler's register allocation gives up. */
#define DEFINE_TILE(name, precision, rows, strips)                                                 \
    ROUTINE __attribute__((noinline)) void name(const Multiplication *restrict job, size_t row,    \
                                                size_t column, Panel *restrict panel) {            \
        multiply_tile((TileShape){precision, rows, (strips)*PER_STRIP}, job, row, column, panel);  \
    }
#define DEFINE_TILING(name, precision, rows, strips)                                               \
    DEFINE_TILE(name##_whole, precision, rows, strips)                                             \
    DEFINE_TILE(name##_half, precision, (rows) / 2, strips)                                        \
    static const Tiling name = {strips, rows, name##_whole, name##_half};
#if TILE_STRIPS > 1
#define DEFINE_TILINGS(name, precision, rows)                                                      \
    DEFINE_TILING(name##_wide, precision, rows, TILE_STRIPS)                                       \
    DEFINE_TILING(name##_double, precision, NARROW_TILE_ROWS, 2)                                   \
    DEFINE_TILING(name##_single, precision, NARROW_TILE_ROWS, 1)                                   \
    static const Tiling *const name[] = {&name##_wide, &name##_double, &name##_single};
#else
#define DEFINE_TILINGS(name, precision, rows)                                                      \
    DEFINE_TILING(name##_single, precision, rows, 1)                                               \
    static const Tiling *const name[] = {&name##_single};
#endif

DEFINE_TILINGS(in_floats, PRECISION_FLOAT, TILE_ROWS)
DEFINE_TILINGS(in_bytes, PRECISION_BYTE, BYTE_TILE_ROWS)
#ifdef HAS_BFLOAT16
DEFINE_TILINGS(in_bfloat16, PRECISION_BFLOAT16, TILE_ROWS)
static const Tiling *const *const TILINGS[] = {in_floats, in_bfloat16, in_bytes};
#else
static const Tiling *const *const TILINGS[] = {in_floats, NULL, in_bytes};
#endif

OPERATION void multiply_panel(const Tiling *tiling, const Multiplication *job, size_t column) {
    const Packed *right = &job->right;
    size_t row = 0, count = job->left.rows, rows = tiling->rows;
    Panel panel = {.ahead = (uintptr_t)(right->words + column / LANES * right->strip_step)};
    if (right->word_step == LANES && count >= rows) {
        panel.ahead += tiling->strips * right->strip_step * sizeof(Word);
        panel.ahead_step = MIN(tiling->strips * rows * CACHE_LINE / count + 1, (size_t)CACHE_LINE);
    }
#ifdef HAS_SHORT_SUMS
    RunPlan plan;
    panel.plan = plan_runs(job, column, &plan) ? &plan : NULL;
#endif
    for (; row + rows / 2 < count; row += rows)
        tiling->whole(job, row, column, &panel);
    if (row < count)
        tiling->half(job, row, column, &panel);
}

ROUTINE void multiply(const Multiplication *job) {
    const Packed *right = &job->right;
    touch_operand(job->left), touch_matrix(job->result);
    if (right->columns)
        touch(right->words, (right->columns / LANES - 1) * right->strip_step +
                                (right->depth - 1) * right->word_step + LANES - 1);
    const Tiling *const *tiling = TILINGS[right->precision];
    for (size_t column = 0; column < right->columns; column += (size_t)(*tiling)->strips * LANES) {
        while (column + (size_t)(*tiling)->strips * LANES > right->columns)
            tiling++;
        multiply_panel(*tiling, job, column);
    }
}
