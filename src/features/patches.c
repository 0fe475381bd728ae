#include "features/patches.h"

#include "base/logarithm.h"
#include "base/numeric.h"
#include "base/simd.h"
#include "image/resize.h"

#include <string.h>

enum { LEAST_COLUMNS = 4, MOST_COLUMNS = 4 * PATCH_ROWS };

/* A byte b of each energy stands for the logarithm LEAST + b * STEP. Magnitudes reach 8.4 and their
 * squares twice that. The two averages of chroma seldom stray far from grey's, so they get finer
 * steps over less of the range. */
#define NINE(x) x, x, x, x, x, x, x, x, x
#define FILTERS(usual, chroma) NINE(usual), chroma, chroma, usual, usual, usual, usual, usual, usual
static const float LEAST[FILTER_ENERGIES] = {FILTERS(0, 6.5F), FILTERS(0, 13)};
static const float STEP[FILTER_ENERGIES] = {FILTERS(0.033F, 0.007F), FILTERS(0.066F, 0.014F)};

/* The patch itself, then left, right, above and below. */
static const int NEIGHBOURS[5][2] = {{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}};

Image patch_image(Image photo, Arena *arena) {
    long columns = lround((double)PATCH_ROWS * photo.width / photo.height);
    return image_resize(photo, PATCH_SIDE * (int)CLAMP(columns, LEAST_COLUMNS, MOST_COLUMNS),
                        PATCH_SIDE * PATCH_ROWS, arena);
}

static INLINE size_t patch_at(int columns, int x, int y) {
    return (size_t)CLAMP(y, 0, PATCH_ROWS - 1) * columns + CLAMP(x, 0, columns - 1);
}

KERNEL static void average_blocks(const float *fine, int columns, int channels, int stride,
                                  float *restrict coarse) {
    for (int y = 0; y < PATCH_ROWS; y++) {
        for (int x = 0; x < columns; x++, coarse += channels) {
            const float *at[9];
            for (int i = 0; i < 9; i++)
                at[i] = fine + channels * patch_at(columns, x + (i % 3 - 1) * stride,
                                                   y + (i / 3 - 1) * stride);
            for (int k = 0; k < channels; k++)
                coarse[k] = (1 / 9.f) *
                            ((at[0][k] + at[1][k] + at[2][k]) + (at[3][k] + at[4][k] + at[5][k]) +
                             (at[6][k] + at[7][k] + at[8][k]));
        }
    }
}

void patch_fill_scales(float *values, int columns, int channels) {
    size_t size = (size_t)PATCH_ROWS * columns * channels;
    for (int scale = 1, stride = 1; scale < PATCH_SCALES; scale++, stride *= 3)
        average_blocks(values + (scale - 1) * size, columns, channels, stride,
                       values + scale * size);
}

/* From planes of cells to `channels` means for each patch. */
static void gather_patches(const float *planes, FilterCells cells, int channels, float *patches) {
    int side = cells.height / PATCH_ROWS, columns = cells.width / side;
    float share = 1 / (float)(side * side);
    for (int y = 0; y < PATCH_ROWS; y++) {
        for (int channel = 0; channel < channels; channel++) {
            const float *band = planes + channel * PIXELS(cells) + (size_t)y * side * cells.width;
            float *out = patches + (size_t)y * columns * channels + channel;
            for (int x = 0; side == 1 && x < columns; x++)
                out[x * channels] = band[x];
            for (int x = 0; side > 1 && x < columns; x++) {
                float sum = 0;
                for (int down = 0; down < side; down++)
                    for (int across = 0; across < side; across++)
                        sum += band[down * cells.width + x * side + across];
                out[x * channels] = share * sum;
            }
        }
    }
}

KERNEL static void take_logarithms(float *energies, size_t count) {
    for (size_t i = 0; i < count; i++)
        energies[i] = quick_log(1 + energies[i]);
}

void patch_logarithms(float *energies, size_t count) {
    take_logarithms(energies, count);
}

size_t patches_bytes(Patches patches) {
    return (size_t)(PATCH_SCALES * PATCH_ROWS + PATCH_COLUMN_PIECES) * patches.columns *
           FILTER_ENERGIES;
}

KERNEL static void round_logarithms(const float *logs, size_t count, uint8_t *restrict levels) {
    for (size_t first = 0; first < count; first += FILTER_ENERGIES)
#pragma omp simd
        for (int i = 0; i < FILTER_ENERGIES; i++) {
            float level = (logs[first + i] - LEAST[i]) / STEP[i] + 0.5F;
            levels[first + i] = (uint8_t)(int)CLAMP(level, 0, UINT8_MAX);
        }
}

Patches patches_from_cells(FilterCells cells, Arena *arena) {
    Patches patches = {.columns = cells.width * PATCH_ROWS / cells.height};
    size_t count = patches_bytes(patches), row = patches.columns * FILTER_ENERGIES;
    float *values = NEW(arena, float, count), *pieces = values + PATCH_SCALES * PATCH_ROWS * row;
    gather_patches(cells.energies, cells, FILTER_ENERGIES, values);
    patch_fill_scales(values, patches.columns, FILTER_ENERGIES);
    memset(pieces, 0, PATCH_COLUMN_PIECES * row * sizeof(float));
    for (int piece = 0; piece < PATCH_COLUMN_PIECES; piece++) {
        int top = piece * PATCH_ROWS / PATCH_COLUMN_PIECES;
        int end = (piece + 1) * PATCH_ROWS / PATCH_COLUMN_PIECES;
        for (int y = top; y < end; y++)
            add_scaled(pieces + piece * row, values + y * row, 1 / (float)(end - top), row);
    }
    patch_logarithms(values, count);
    uint8_t *levels = NEW(arena, uint8_t, count);
    round_logarithms(values, count, levels);
    patches.logs = levels;
    return patches;
}

static int blocks_a_scale(PatchLayout layout) {
    return layout.neighbours ? (int)COUNT_OF(NEIGHBOURS) : 1;
}

int patch_dims(PatchLayout layout) {
    return (layout.scales * blocks_a_scale(layout) + layout.column * PATCH_COLUMN_PIECES) *
           layout.powers * FILTER_COUNT;
}

static INLINE void widen(const uint8_t *levels, int count, float *restrict features) {
#pragma omp simd
    for (int i = 0; i < count; i++)
        features[i] = LEAST[i] + (float)levels[i] * STEP[i];
}

static INLINE float *copy_block(const uint8_t *logs, size_t patch, int powers, float *features) {
    if (powers == 2) /* two constant sizes, so that the loops are unrolled */
        widen(logs + patch * FILTER_ENERGIES, FILTER_ENERGIES, features);
    else
        widen(logs + patch * FILTER_ENERGIES, FILTER_COUNT, features);
    return features + powers * FILTER_COUNT;
}

void patch_own_features(Patches patches, size_t patch, float *features) {
    copy_block(patches.logs, patch, 2, features);
}

KERNEL static void copy_blocks(Patches patches, PatchLayout layout, int x, int y, float *features) {
    size_t columns = patches.columns, count = PATCH_ROWS * columns;
    for (int scale = 0, stride = 1; scale < layout.scales; scale++, stride *= 3) {
        for (int i = 0; i < blocks_a_scale(layout); i++) {
            size_t patch = patch_at(patches.columns, x + stride * NEIGHBOURS[i][0],
                                    y + stride * NEIGHBOURS[i][1]);
            features = copy_block(patches.logs, scale * count + patch, layout.powers, features);
        }
    }
    for (int piece = 0; layout.column && piece < PATCH_COLUMN_PIECES; piece++)
        features = copy_block(patches.logs, PATCH_SCALES * count + piece * columns + x,
                              layout.powers, features);
}

void patch_features(Patches patches, PatchLayout layout, int x, int y, float *features) {
    copy_blocks(patches, layout, x, y, features);
}

void patch_mirror_block(int from, int to, int count, int *mirror) {
    for (int i = 0; i < count; i++)
        mirror[from + i] = to + i / FILTER_COUNT * FILTER_COUNT + FILTER_MIRROR[i % FILTER_COUNT];
}

void patch_mirror(PatchLayout layout, int *mirror) {
    int size = layout.powers * FILTER_COUNT, each = blocks_a_scale(layout);
    for (int block = 0; block * size < patch_dims(layout); block++) {
        int toward_right = block < layout.scales * each ? NEIGHBOURS[block % each][0] : 0;
        patch_mirror_block(block * size, (block - toward_right) * size, size, mirror);
    }
}

const float *patch_histograms(FilterCells cells, Arena *arena) {
    float *values = NEW(arena, float, PIXELS(cells) * PATCH_SCALES * FILTER_HISTOGRAMS);
    gather_patches(cells.histograms, cells, FILTER_HISTOGRAMS, values);
    patch_fill_scales(values, cells.width, FILTER_HISTOGRAMS);
    return values;
}

KERNEL static void subtract(const float *a, const float *b, float *restrict contrast) {
    for (int i = 0; i < FILTER_HISTOGRAMS; i++)
        contrast[i] = fabsf(a[i] - b[i]);
}

void patch_contrast(const float *histograms, size_t first, size_t second, float *contrast) {
    subtract(histograms + first * FILTER_HISTOGRAMS, histograms + second * FILTER_HISTOGRAMS,
             contrast);
}
