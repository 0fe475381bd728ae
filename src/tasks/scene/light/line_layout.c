#include "tasks/scene/light/line_layout.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "image/filter.h"

enum { CELL = PYRAMID_CELL, CELLS = PYRAMID_SIDE / CELL, BINS = LINE_ORIENTATIONS };
/* The sums of dx^2 - dy^2, of 2 dx dy and of dx^2 + dy^2: the doubled angle, and the energy. */
enum { COSINE, SINE, ENERGY, PARTS };
static const float REACHES[LINE_REACHES] = {0.6f, 1.8f}; /* sigmas, in cells */
static const float NOISE_ENERGY = 2e-4f, WEIGHT = 0.185f;

/* Scharr's derivatives, which keep angles true. */
KERNEL static void pool_tensor(Plane grey, const Plane *tensor) {
    ptrdiff_t width = grey.width, margin = (width - PYRAMID_SIDE) / 2;
    for (int down = 0; down < CELLS; down++) {
        float sums[PARTS][PYRAMID_SIDE] = {0};
        for (int y = down * CELL; y < (down + 1) * CELL; y++) {
            const float *row = grey.values + (margin + y) * width + margin;
            const float *above = row - width, *below = row + width;
            for (int x = 0; x < PYRAMID_SIDE; x++) {
                float falling = below[x + 1] - above[x - 1], rising = above[x + 1] - below[x - 1];
                float dx = 10 * (row[x + 1] - row[x - 1]) + 3 * (falling + rising);
                float dy = 10 * (below[x] - above[x]) + 3 * (falling - rising);
                sums[COSINE][x] += dx * dx - dy * dy;
                sums[SINE][x] += 2 * dx * dy;
                sums[ENERGY][x] += dx * dx + dy * dy;
            }
        }
        float unit = 1 / (float)square(16. * 255 * CELL);
        for (int part = 0; part < PARTS; part++) {
            for (size_t x = 0; x < CELLS; x++) {
                const float *sum = sums[part] + CELL * x;
                tensor[part].values[(size_t)down * CELLS + x] =
                    unit * ((sum[0] + sum[1]) + (sum[2] + sum[3]));
            }
        }
    }
}

/* A cell votes for the two bins beside its angle, under the cap of a cosine. */
KERNEL static void vote(const Plane *tensor, float grid[restrict LINE_GRID][LINE_GRID][LANES]) {
    float cosines[LANES] = {0}, sines[LANES] = {0}, edge = cosf(2 * (float)M_PI / BINS);
    for (int bin = 0; bin < BINS; bin++) {
        cosines[bin] = (float)cos(2 * M_PI * bin / BINS);
        sines[bin] = (float)sin(2 * M_PI * bin / BINS);
    }
    float weights[CELLS][LINE_GRID], totals[LINE_GRID] = {0};
    for (int i = 0; i < CELLS; i++)
        for (int point = 0; point < LINE_GRID; point++)
            totals[point] += weights[i][point] = grid_weight(i, CELLS, point, LINE_GRID);
    for (int y = 0; y < CELLS; y++) {
        float row[LINE_GRID][LANES] = {0};
        for (int x = 0; x < CELLS; x++) {
            int i = y * CELLS + x;
            float cosine = tensor[COSINE].values[i], sine = tensor[SINE].values[i];
            float length = sqrtf(cosine * cosine + sine * sine + 1e-20f), votes[LANES];
            float coherence = length / (tensor[ENERGY].values[i] + NOISE_ENERGY);
            float scale = coherence * coherence * coherence / (length * (1 - edge));
#pragma omp simd
            for (int k = 0; k < LANES; k++)
                votes[k] = scale * MAX(cosine * cosines[k] + sine * sines[k] - edge * length, 0.f);
            for (int across = 0; across < LINE_GRID; across++) {
#pragma omp simd
                for (int k = 0; k < LANES; k++)
                    row[across][k] += weights[x][across] * votes[k];
            }
        }
        for (int down = 0; down < LINE_GRID; down++)
            for (int across = 0; across < LINE_GRID; across++)
                add_scaled(grid[down][across], row[across],
                           weights[y][down] / (totals[down] * totals[across]), BINS);
    }
}

void line_layout(const CellPyramid *pyramid, float *even, float *odd, Arena *scratch) {
    Plane tensor[PARTS], smooth[PARTS];
    for (int part = 0; part < PARTS; part++)
        tensor[part] = plane_new(scratch, CELLS, CELLS);
    pool_tensor(pyramid->grey, tensor);
    for (int reach = 0; reach < LINE_REACHES; reach++) {
        for (int part = 0; part < PARTS; part++)
            smooth[part] = plane_blur(tensor[part], REACHES[reach], scratch);
        float grid[LINE_GRID][LINE_GRID][LANES] = {0};
        vote(smooth, grid);
        for (int down = 0; down < LINE_GRID; down++) {
            for (int across = 0; across < LINE_GRID / 2; across++) {
                for (int bin = 0; bin < BINS; bin++) {
                    float left = sqrtf(grid[down][across][bin]);
                    float right = sqrtf(grid[down][LINE_GRID - 1 - across][(BINS - bin) % BINS]);
                    *even++ = WEIGHT * (left + right);
                    *odd++ = WEIGHT * (left - right);
                }
            }
        }
    }
}
