#include "features/filter_bank.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "image/colour.h"

#include <string.h>

enum {
    TILE = 64, /* pixels across that are filtered at a time, so that all sums stay in cache */
    HALO = 2,
    SPAN = TILE + 2 * HALO,
    LARGEST_CELL = 16,
    FILTER_CB = 9,
    FILTER_CR = 10,
    FIRST_STEP = 11,
    COUNTER_BITS = 6, /* a word packs the counts of half the bins */
    BINS_A_WORD = FILTER_BINS / 2,
};

const int FILTER_MIRROR[FILTER_COUNT] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 16, 15, 14, 13, 12};

/* A line at 30 degrees through the mask's centre cuts the cells at (along, beside) = (1, 0), (1, 1)
 * and (2, 1). These are their areas on one side less those on the other. */
#define CUT_1_0 0.9226497f
#define CUT_1_1 0.7679492f
#define CUT_2_1 0.3094011f

typedef struct {
    float pixels[3][(LARGEST_CELL + 2 * HALO) * SPAN];
    float responses[FILTER_COUNT][TILE];
    float sums[FILTER_ENERGIES][TILE];
    uint32_t counters[FILTER_COUNT][2][TILE];
} Tile;

static INLINE void gather(Plane plane, int left, int top, int rows, float *pixels) {
    for (int row = 0; row < rows + 2 * HALO; row++, pixels += SPAN) {
        int y = CLAMP(top + row - HALO, 0, plane.height - 1);
        const float *source = plane.values + (size_t)y * plane.width;
        if (left >= HALO && left + TILE + HALO <= plane.width) {
            memcpy(pixels, source + left - HALO, SPAN * sizeof(float));
            continue;
        }
        int first = MAX(HALO - left, 0), end = MIN(plane.width - left + HALO, SPAN);
        for (int x = 0; x < first; x++)
            pixels[x] = source[0];
        memcpy(pixels + first, source + left - HALO + first, (end - first) * sizeof(float));
        for (int x = end; x < SPAN; x++)
            pixels[x] = source[plane.width - 1];
    }
}

/* The three Laws taps over three values. */
static INLINE void laws_taps(float before, float at, float after, float *result) {
    float outer = before + after, twice = at + at;
    result[0] = twice + outer;
    result[1] = after - before;
    result[2] = twice - outer;
}

static INLINE float local_average(const float *at) {
    float above = at[-SPAN - 1] + at[-SPAN + 1] + 2 * at[-SPAN];
    float below = at[SPAN - 1] + at[SPAN + 1] + 2 * at[SPAN];
    return above + below + 2 * (at[-1] + at[1] + 2 * at[0]);
}

/* The step mask along one axis, and the two that lean 30 degrees from it. `along` and `beside` are
 * strides. The masks are odd, so they act on differences of opposite pixels. */
static INLINE void step_masks(const float *at, int along, int beside, float *result) {
#define OPPOSED(a, b) (at[(a)*along + (b)*beside] - at[-(a)*along - (b)*beside])
    float far = (OPPOSED(-2, 2) + OPPOSED(2, 2)) + (OPPOSED(-1, 2) + OPPOSED(1, 2));
    float shared = far + (OPPOSED(0, 2) + OPPOSED(0, 1));
    float back = OPPOSED(-2, 1) + OPPOSED(-1, 1), ahead = OPPOSED(2, 1) + OPPOSED(1, 1);
    float tilt = OPPOSED(2, 0) + CUT_1_0 * OPPOSED(1, 0);
    result[0] = shared + (back + ahead);
    result[1] = shared + back - tilt + (CUT_1_1 * OPPOSED(1, 1) - CUT_2_1 * OPPOSED(2, 1));
    result[2] = shared + ahead + tilt + (CUT_1_1 * OPPOSED(-1, 1) - CUT_2_1 * OPPOSED(-2, 1));
#undef OPPOSED
}

static INLINE void filter_row(const float *restrict luma, const float *restrict blue,
                              const float *restrict red, float (*restrict out)[TILE]) {
    for (int x = 0; x < TILE; x++) {
        const float *at = luma + x;
        float left[3], middle[3], right[3], mask[3];
        laws_taps(at[-SPAN - 1], at[-1], at[SPAN - 1], left);
        laws_taps(at[-SPAN], at[0], at[SPAN], middle);
        laws_taps(at[-SPAN + 1], at[1], at[SPAN + 1], right);
        for (int i = 0; i < 3; i++) {
            laws_taps(left[i], middle[i], right[i], mask);
            for (int j = 0; j < 3; j++)
                out[3 * i + j][x] = mask[j];
        }
        out[FILTER_CB][x] = local_average(blue + x);
        out[FILTER_CR][x] = local_average(red + x);
    }
    for (int x = 0; x < TILE; x++) {
        float level[3], upright[3];
        step_masks(luma + x, 1, SPAN, level);
        step_masks(luma + x, SPAN, 1, upright);
        out[FIRST_STEP][x] = level[0];
        out[FIRST_STEP + 1][x] = level[1];
        out[FIRST_STEP + 2][x] = upright[1];
        out[FIRST_STEP + 3][x] = upright[0];
        out[FIRST_STEP + 4][x] = upright[2];
        out[FIRST_STEP + 5][x] = level[2];
    }
}

static INLINE void add_energies(Tile *tile) {
    for (int filter = 0; filter < FILTER_COUNT; filter++) {
        for (int x = 0; x < TILE; x++) {
            float response = tile->responses[filter][x];
            tile->sums[filter][x] += fabsf(response);
            tile->sums[FILTER_COUNT + filter][x] += response * response;
        }
    }
}

static INLINE void count_bin(Tile *tile, int filter, int x, int bin) {
    bin = CLAMP(bin, 0, FILTER_BINS - 1);
    bool upper = bin >= BINS_A_WORD;
    uint32_t one = 1U << COUNTER_BITS * (upper ? bin - BINS_A_WORD : bin);
    tile->counters[filter][0][x] += upper ? 0 : one;
    tile->counters[filter][1][x] += upper ? one : 0;
}

static INLINE void add_counts(Tile *tile) {
    for (int filter = 0; filter < FILTER_COUNT; filter++) {
        const float *responses = tile->responses[filter];
        if (filter == 0 || filter == FILTER_CB || filter == FILTER_CR) {
            float low = filter ? 88 * 16 : 0, per_bin = filter ? 1 / (8 * 16.f) : 1 / (25.6f * 16);
            for (int x = 0; x < TILE; x++)
                count_bin(tile, filter, x, (int)((responses[x] - low) * per_bin));
            continue;
        }
        int lowest_exponent = filter < FIRST_STEP ? 126 : 128;
        for (int x = 0; x < TILE; x++) {
            uint32_t bits;
            memcpy(&bits, &responses[x], sizeof bits);
            count_bin(tile, filter, x, (int)(bits >> 23 & 255) - lowest_exponent);
        }
    }
}

/* Sums runs of `run` values, a power of two, into the front of the array. */
static INLINE void sum_runs(float *values, int count, int run) {
    for (; run > 1; run /= 2) {
        count /= 2;
#pragma omp simd
        for (int i = 0; i < count; i++)
            values[i] = values[2 * i] + values[2 * i + 1];
    }
}

/* `sums` holds TILE / cell cells for each of `planes` planes. */
static INLINE void store_means(const float *sums, int planes, int cell, int cells,
                               size_t plane_size, float *out) {
    float share = 1 / (float)(cell * cell);
    for (int plane = 0; plane < planes; plane++)
        for (int x = 0; x < cells; x++)
            out[plane * plane_size + x] = share * sums[plane * (TILE / cell) + x];
}

static INLINE void store_histograms(const Tile *tile, int cell, int cells, size_t plane_size,
                                    float *out) {
    for (int filter = 0; filter < FILTER_COUNT; filter++) {
        float counts[FILTER_BINS * TILE / 2];
        for (int bin = 0; bin < FILTER_BINS; bin++) {
            const uint32_t *words = tile->counters[filter][bin / BINS_A_WORD];
            int shift = COUNTER_BITS * (bin % BINS_A_WORD);
            for (int x = 0; x < TILE / 2; x++)
                counts[bin * TILE / 2 + x] =
                    (float)(int)((words[2 * x] + words[2 * x + 1]) >> shift &
                                 ((1U << COUNTER_BITS) - 1));
        }
        sum_runs(counts, COUNT_OF(counts), cell / 2);
        store_means(counts, FILTER_BINS, cell, cells, plane_size,
                    out + filter * FILTER_BINS * plane_size);
    }
}

KERNEL static void pool_cell_row(const ColourPlanes *colour, int cell, int cell_row,
                                 const FilterCells *result) {
    _Alignas(64) Tile tile = {0};
    int width = colour->channel[0].width;
    for (int left = 0; left < width; left += TILE) {
        for (int channel = 0; channel < 3; channel++)
            gather(colour->channel[channel], left, cell_row * cell, cell, tile.pixels[channel]);
        memset(tile.sums, 0, sizeof tile.sums);
        memset(tile.counters, 0, sizeof tile.counters);
        for (int row = 0; row < cell; row++) {
            int centre = (row + HALO) * SPAN + HALO;
            filter_row(tile.pixels[0] + centre, tile.pixels[1] + centre, tile.pixels[2] + centre,
                       tile.responses);
            add_energies(&tile);
            if (result->histograms)
                add_counts(&tile);
        }
        size_t first = (size_t)cell_row * result->width + left / cell;
        int cells = MIN(TILE, width - left) / cell;
        sum_runs((float *)tile.sums, FILTER_ENERGIES * TILE, cell);
        store_means((float *)tile.sums, FILTER_ENERGIES, cell, cells, PIXELS(*result),
                    result->energies + first);
        if (result->histograms)
            store_histograms(&tile, cell, cells, PIXELS(*result), result->histograms + first);
    }
}

FilterCells filter_bank_pool(Image image, int cell, bool with_histograms, Arena *arena) {
    FilterCells result = {.width = image.width / cell, .height = image.height / cell};
    result.energies = NEW(arena, float, PIXELS(result) * FILTER_ENERGIES);
    if (with_histograms)
        result.histograms = NEW(arena, float, PIXELS(result) * FILTER_HISTOGRAMS);
    ArenaMark mark = arena_mark(arena);
    ColourPlanes colour = image_ycbcr(image, arena);
#pragma omp parallel for schedule(static)
    for (int row = 0; row < result.height; row++)
        pool_cell_row(&colour, cell, row, &result);
    arena_rewind(arena, mark);
    return result;
}
