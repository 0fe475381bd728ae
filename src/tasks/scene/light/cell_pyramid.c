#include "tasks/scene/light/cell_pyramid.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "image/colour.h"
#include "image/resize.h"

#include <string.h>

enum { SIDE = PYRAMID_SIDE, MARGIN = 4, FRAMED = SIDE + 2 * MARGIN, CELL = PYRAMID_CELL, SPAN = 4 };
enum { DIRECTIONS = PYRAMID_DIRECTIONS, CELL_FLOATS = sizeof(Cell) / sizeof(float) };

static const int MIRRORED[DIRECTIONS] = {4, 3, 2, 1, 0, 7, 6, 5};
/* A cell pools the eight pixels about its centre, along each axis, under a triangle. */
static const float TAPS[2 * CELL] = {1 / 32.f, 3 / 32.f, 5 / 32.f, 7 / 32.f,
                                     7 / 32.f, 5 / 32.f, 3 / 32.f, 1 / 32.f};

/* Splits each gradient of row y between the two directions beside it. */
static INLINE void split_gradients(Plane grey, int y, float parts[restrict DIRECTIONS][FRAMED]) {
    int side = grey.width;
    const float *row = grey.values + (size_t)y * side;
    const float *above = y > 0 ? row - side : row, *below = y < side - 1 ? row + side : row;
    float across[FRAMED];
    across[0] = row[1] - row[0];
    for (int x = 1; x < side - 1; x++)
        across[x] = row[x + 1] - row[x - 1];
    across[side - 1] = row[side - 1] - row[side - 2];
#pragma omp simd
    for (int x = 0; x < side; x++) {
        float dx = across[x], dy = below[x] - above[x];
        float diagonal = (float)M_SQRT2 * MIN(fabsf(dx), fabsf(dy));
        float rightward = dx > 0 ? diagonal : 0, leftward = diagonal - rightward;
        parts[0][x] = MAX(dx - fabsf(dy), 0.f);
        parts[1][x] = dy > 0 ? rightward : 0;
        parts[2][x] = MAX(dy - fabsf(dx), 0.f);
        parts[3][x] = dy > 0 ? leftward : 0;
        parts[4][x] = MAX(-dx - fabsf(dy), 0.f);
        parts[5][x] = dy > 0 ? 0 : leftward;
        parts[6][x] = MAX(-dy - fabsf(dx), 0.f);
        parts[7][x] = dy > 0 ? 0 : rightward;
    }
}

/* `sums` has been pooled down the columns, and has room for half a cell beyond each end. */
static INLINE void finish_row(float sums[restrict DIRECTIONS][FRAMED], int count, Cell *cells) {
    float pooled[DIRECTIONS][SIDE / CELL];
    for (int k = 0; k < DIRECTIONS; k++) {
        float *row = sums[k];
        row[0] = row[1] = row[2];
        row[CELL * count + 3] = row[CELL * count + 2] = row[CELL * count + 1];
        for (int x = 0; x < count; x++) {
            float sum = 0;
            for (int tap = 0; tap < CELL; tap++)
                sum += TAPS[tap] * (row[CELL * x + tap] + row[CELL * x + 2 * CELL - 1 - tap]);
            pooled[k][x] = sqrtf(sum / 255);
        }
    }
    for (int x = 0; x < count; x++) {
        cells[x].energy = 0;
        for (int k = 0; k < DIRECTIONS; k++) {
            cells[x].root[k] = pooled[k][x];
            cells[x].energy += pooled[k][x] * pooled[k][x];
        }
    }
}

/* Each row of pixels goes to two rows of cells. */
KERNEL static void pool_gradients(Plane grey, int count, Cell *cells) {
    int side = CELL * count, margin = (grey.width - side) / 2;
    float parts[DIRECTIONS][FRAMED], sums[2][DIRECTIONS][FRAMED] = {0};
    for (int band = 0; band <= count; band++) {
        float(*ending)[FRAMED] = sums[band % 2], (*starting)[FRAMED] = sums[(band + 1) % 2];
        memset(starting, 0, sizeof sums[0]);
        for (int tap = 0; tap < CELL; tap++) {
            split_gradients(grey, margin + CLAMP(CELL * band + tap - CELL / 2, 0, side - 1), parts);
            for (int k = 0; k < DIRECTIONS; k++) {
#pragma omp simd
                for (int x = 0; x < side; x++) {
                    starting[k][x + CELL / 2] += TAPS[tap] * parts[k][margin + x];
                    ending[k][x + CELL / 2] += TAPS[CELL + tap] * parts[k][margin + x];
                }
            }
        }
        if (band > 0)
            finish_row(ending, count, cells + (size_t)(band - 1) * count);
    }
}

KERNEL static void halve_cells(Plane plane, Plane half) {
    for (int y = 0; y < half.height; y++) {
        const float *upper = plane.values + (size_t)2 * y * plane.width;
        const float *lower = upper + plane.width;
        float *out = half.values + (size_t)y * half.width;
        for (int x = 0; x < half.width; x++)
            out[x] = ((upper[2 * x] + lower[2 * x]) + (upper[2 * x + 1] + lower[2 * x + 1])) / 4;
    }
}

static Plane halved(Plane plane, Arena *arena) {
    Plane half = plane_new(arena, plane.width / 2, plane.height / 2);
    halve_cells(plane, half);
    return half;
}

/* Chroma is compressed, since most of a photograph is nearly grey. */
static void set_colours(Plane plane, int channel, int count, Cell *cells) {
    for (int y = 0; y < count; y++) {
        for (int x = 0; x < count; x++) {
            float value = (plane.values[(y + 1) * plane.width + x + 1] - 128) / 255;
            cells[y * count + x].colour[channel] =
                channel ? 1.5f * value / sqrtf(fabsf(value) + 0.02f) : value;
        }
    }
}

static void merge_colours(const Cell *finer, int count, Cell *cells) {
    for (size_t y = 0; y < (size_t)count; y++) {
        for (size_t x = 0; x < (size_t)count; x++) {
            const Cell *upper = finer + 4 * y * count + 2 * x, *lower = upper + (size_t)2 * count;
            for (int k = 0; k < 3; k++)
                cells[y * count + x].colour[k] = ((upper[0].colour[k] + lower[0].colour[k]) +
                                                  (upper[1].colour[k] + lower[1].colour[k])) /
                                                 4;
        }
    }
}

CellPyramid cell_pyramid(Image photo, Arena *arena) {
    ColourPlanes colour = image_ycbcr(image_resize(photo, FRAMED, FRAMED, arena), arena);
    Plane grey = colour.channel[0];
    CellPyramid pyramid = {.grey = grey};
    for (int level = 0; level < PYRAMID_LEVELS; level++) {
        int count = pyramid.side[level] = SIDE / CELL >> level;
        Cell *cells = NEW(arena, Cell, (size_t)count * count);
        if (level == 0) {
            for (int k = 0; k < 3; k++)
                set_colours(halved(halved(colour.channel[k], arena), arena), k, count, cells);
        } else {
            merge_colours(pyramid.cells[level - 1], count, cells);
            grey = halved(grey, arena);
        }
        pool_gradients(grey, count, cells);
        pyramid.cells[level] = cells;
    }
    return pyramid;
}

const PatchSite *patch_sites(Arena *arena, size_t *count) {
    LIST(PatchSite) sites = {0};
    for (int level = 0; level < PYRAMID_LEVELS; level++) {
        int side = SIDE / CELL >> level, last = side - SPAN;
        for (int row = 0; row <= last; row++)
            for (int mirrored = 0; mirrored < 2; mirrored++)
                for (int column = 0; column <= last / 2; column++)
                    PUSH(arena, sites,
                         (PatchSite){level, row, column, mirrored,
                                     (float)((column + SPAN / 2.) / side),
                                     (float)((row + SPAN / 2.) / side), (float)(1 << level)});
    }
    *count = sites.count;
    return sites.items;
}

static INLINE void describe_patch(const Cell *first, int side, bool mirrored, float *restrict out) {
    enum { COLOURS = SPAN * SPAN * DIRECTIONS, CONTRAST = COLOURS + 12 };
    float energy = 0, quarters[4][4] = {0};
    for (int y = 0; y < SPAN; y++) {
        for (int x = 0; x < SPAN; x++) {
            const Cell *cell = first + (ptrdiff_t)y * side + (mirrored ? -x : x);
            float rest[4];
            memcpy(rest, (const char *)cell + offsetof(Cell, energy), sizeof rest);
#pragma omp simd
            for (int k = 0; k < 4; k++)
                quarters[y / 2 * 2 + x / 2][k] += rest[k];
        }
    }
    for (int i = 0; i < 4; i++) {
        energy += quarters[i][0] / (SPAN * SPAN);
        for (int k = 0; k < 3; k++)
            out[COLOURS + 3 * i + k] = 0.3f / 4 * quarters[i][k + 1];
    }
    float scale = 1 / sqrtf(SPAN * SPAN * (energy + 0.004f));
    for (int y = 0; y < SPAN; y++) {
        for (int x = 0; x < SPAN; x++) {
            const Cell *cell = first + (ptrdiff_t)y * side + (mirrored ? -x : x);
            for (int k = 0; k < DIRECTIONS; k++)
                out[(y * SPAN + x) * DIRECTIONS + k] =
                    scale * cell->root[mirrored ? MIRRORED[k] : k];
        }
    }
    out[CONTRAST] = 0.12f * logf(energy + 0.002f);
    out[CONTRAST + 1] = out[CONTRAST + 2] = 0;
}

KERNEL static void describe_patches(const CellPyramid *pyramid, const PatchSite *sites,
                                    size_t count, float *out) {
    for (const PatchSite *site = sites; site < sites + count; site++, out += PATCH_VALUES) {
        int side = pyramid->side[site->level];
        const Cell *row = pyramid->cells[site->level] + (size_t)site->row * side;
        if (site->mirrored)
            describe_patch(row + side - 1 - site->column, side, true, out);
        else
            describe_patch(row + site->column, side, false, out);
        out[PATCH_VALUES - 1] = 0.1f * (float)site->level;
    }
}

void patch_describe(const CellPyramid *pyramid, const PatchSite *sites, size_t count,
                    float *descriptors) {
    describe_patches(pyramid, sites, count, descriptors);
}

/* Weighted sums of each cell's shares of directions, its energy, its colour, and of ones. */
KERNEL static void pool_grid(const Cell *cells, int side,
                             float sums[restrict LAYOUT_GRID][LAYOUT_GRID][LANES]) {
    for (int x = 0; x < side; x++) {
        float column[LAYOUT_GRID][LANES] = {0};
        for (int y = 0; y < side; y++) {
            const Cell *cell = &cells[y * side + x];
            float values[LANES] = {[CELL_FLOATS] = 1}, scale = 1 / (cell->energy + 0.02f);
            memcpy(values, cell, sizeof *cell);
            for (int k = 0; k < DIRECTIONS; k++)
                values[k] *= values[k] * scale;
            for (int down = 0; down < LAYOUT_GRID; down++)
#pragma omp simd
                for (int k = 0; k < LANES; k++)
                    column[down][k] += grid_weight(y, side, down, LAYOUT_GRID) * values[k];
        }
        for (int down = 0; down < LAYOUT_GRID; down++)
            for (int across = 0; across < LAYOUT_GRID; across++)
                for (int k = 0; k < LANES; k++)
                    sums[down][across][k] +=
                        grid_weight(x, side, across, LAYOUT_GRID) * column[down][k];
    }
}

static void fold_layout(const float *grid, float *even, float *odd) {
    for (size_t point = 0; point < (size_t)LAYOUT_GRID * LAYOUT_GRID; point++) {
        size_t across = point % LAYOUT_GRID;
        const float *left = grid + point * LAYOUT_CELL_DIMS;
        const float *right = grid + (point + LAYOUT_GRID - 1 - 2 * across) * LAYOUT_CELL_DIMS;
        for (int i = 0; across < LAYOUT_GRID / 2 && i < LAYOUT_CELL_DIMS; i++) {
            int k = i % (DIRECTIONS + 1);
            bool is_direction = i < LAYOUT_CELL_DIMS - 3 && k < DIRECTIONS;
            float twin = right[is_direction ? i - k + MIRRORED[k] : i];
            *even++ = (left[i] + twin) / 4;
            *odd++ = (left[i] - twin) / 4;
        }
    }
}

void layout_describe(const CellPyramid *pyramid, float *even, float *odd) {
    float grid[2 * LAYOUT_DIMS];
    for (size_t level = 0; level < PYRAMID_LEVELS; level++) {
        float sums[LAYOUT_GRID][LAYOUT_GRID][LANES] = {0};
        pool_grid(pyramid->cells[level], pyramid->side[level], sums);
        for (size_t point = 0; point < (size_t)LAYOUT_GRID * LAYOUT_GRID; point++) {
            const float *sum = sums[point / LAYOUT_GRID][point % LAYOUT_GRID];
            float *out = grid + point * LAYOUT_CELL_DIMS;
            for (int k = 0; k <= DIRECTIONS; k++)
                out[level * (DIRECTIONS + 1) + k] = sqrtf(sum[k] / sum[CELL_FLOATS]);
            for (int k = 0; level == 0 && k < 3; k++)
                out[LAYOUT_CELL_DIMS - 3 + k] = 0.6f * sum[DIRECTIONS + 1 + k] / sum[CELL_FLOATS];
        }
    }
    fold_layout(grid, even, odd);
}
