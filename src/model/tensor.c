#include "model/tensor.h"

#include "base/numeric.h"

#include <omp.h>
#include <string.h>

Tensor tensor_unset(int width, int height, int channels, Arena *arena) {
    Tensor tensor = {width, height, channels, NULL};
    tensor.values = NEW(arena, float, tensor_size(tensor));
    return tensor;
}

Tensor tensor_new(int width, int height, int channels, Arena *arena) {
    Tensor tensor = tensor_unset(width, height, channels, arena);
    memset(tensor.values, 0, tensor_size(tensor) * sizeof(float));
    return tensor;
}

/* Whether a tensor is worth the threads. */
static bool is_large(Tensor tensor) {
    return tensor_size(tensor) >= 1 << 16 && !omp_in_parallel();
}

KERNEL static void halve_row(Tensor whole, float factor, Tensor half, int y) {
    int channels = whole.channels;
    for (int x = 0; x < half.width; x++) {
        const float *upper = tensor_cell(whole, 2 * x, 2 * y);
        const float *lower = tensor_cell(whole, 2 * x, 2 * y + 1);
        float *out = tensor_cell(half, x, y);
#pragma omp simd
        for (int i = 0; i < channels; i++)
            out[i] = factor * ((upper[i] + upper[i + channels]) + (lower[i] + lower[i + channels]));
    }
}

Tensor tensor_pooled(Tensor tensor, int width, int height, float factor, Arena *arena) {
    int across = tensor.width / width, down = tensor.height / height;
    if (across == 2 && down == 2) {
        Tensor half = tensor_unset(width, height, tensor.channels, arena);
#pragma omp parallel for if (is_large(tensor))
        for (int y = 0; y < height; y++)
            halve_row(tensor, factor, half, y);
        return half;
    }
    Tensor pooled = tensor_new(width, height, tensor.channels, arena);
    for (int y = 0; y < tensor.height; y++)
        for (int x = 0; x < tensor.width; x++)
            add_scaled(tensor_cell(pooled, x / across, y / down), tensor_cell(tensor, x, y), factor,
                       tensor.channels);
    return pooled;
}

KERNEL static void add_coarse_row(Tensor base, Tensor coarse, float factor, Tensor sum, int y) {
    int across = base.width / coarse.width, down = base.height / coarse.height;
    for (int column = 0, x = 0; column < coarse.width; column++) {
        const float *wide = tensor_cell(coarse, column, y / down);
        for (int end = x + across; x < end; x++) {
            const float *fine = tensor_cell(base, x, y);
            float *out = tensor_cell(sum, x, y);
#pragma omp simd
            for (int i = 0; i < base.channels; i++)
                out[i] = fine[i] + factor * wide[i];
        }
    }
}

Tensor tensor_plus_spread(Tensor base, Tensor coarse, float factor, Arena *arena) {
    Tensor sum = tensor_unset(base.width, base.height, base.channels, arena);
#pragma omp parallel for if (is_large(base))
    for (int y = 0; y < base.height; y++)
        add_coarse_row(base, coarse, factor, sum, y);
    return sum;
}

/* The coarse cell that is second nearest to a fine one. */
static INLINE int second_nearest(int fine, int coarse_size) {
    return CLAMP(fine / 2 + (fine % 2 ? 1 : -1), 0, coarse_size - 1);
}

KERNEL static void interpolate_row(Tensor coarse, Tensor fine, int y, bool is_adjoint) {
    static const float WEIGHTS[4] = {9.F / 16, 3.F / 16, 3.F / 16, 1.F / 16};
    for (int x = 0; x < fine.width; x++) {
        int x2 = second_nearest(x, coarse.width), y2 = second_nearest(y, coarse.height);
        float *cell = tensor_cell(fine, x, y);
        float *near[4] = {tensor_cell(coarse, x / 2, y / 2), tensor_cell(coarse, x2, y / 2),
                          tensor_cell(coarse, x / 2, y2), tensor_cell(coarse, x2, y2)};
        for (int k = 0; is_adjoint && k < 4; k++) {
#pragma omp simd
            for (int i = 0; i < fine.channels; i++)
                near[k][i] += WEIGHTS[k] * cell[i];
        }
        if (is_adjoint)
            continue;
#pragma omp simd
        for (int i = 0; i < fine.channels; i++)
            cell[i] = WEIGHTS[0] * near[0][i] + WEIGHTS[1] * (near[1][i] + near[2][i]) +
                      WEIGHTS[3] * near[3][i];
    }
}

Tensor tensor_interpolated(Tensor tensor, Arena *arena) {
    Tensor doubled = tensor_unset(2 * tensor.width, 2 * tensor.height, tensor.channels, arena);
#pragma omp parallel for if (is_large(doubled))
    for (int y = 0; y < doubled.height; y++)
        interpolate_row(tensor, doubled, y, false);
    return doubled;
}

Tensor tensor_interpolation_adjoint(Tensor doubled, Arena *arena) {
    Tensor tensor = tensor_new(doubled.width / 2, doubled.height / 2, doubled.channels, arena);
    for (int y = 0; y < doubled.height; y++)
        interpolate_row(tensor, doubled, y, true);
    return tensor;
}

static void shuffle(Tensor coarse, Tensor fine, bool backwards) {
    int side = fine.width / coarse.width;
    size_t run = (size_t)side * fine.channels;
    for (int y = 0; y < fine.height; y++)
        for (int x = 0; x < coarse.width; x++) {
            float *folded = tensor_cell(coarse, x, y / side) + y % side * run;
            float *spread = tensor_cell(fine, x * side, y);
            memcpy(backwards ? folded : spread, backwards ? spread : folded, run * sizeof(float));
        }
}

Tensor tensor_shuffled(Tensor tensor, int side, Arena *arena) {
    Tensor fine = tensor_unset(side * tensor.width, side * tensor.height,
                               tensor.channels / (side * side), arena);
    shuffle(tensor, fine, false);
    return fine;
}

Tensor tensor_unshuffled(Tensor tensor, int side, Arena *arena) {
    Tensor coarse = tensor_unset(tensor.width / side, tensor.height / side,
                                 tensor.channels * side * side, arena);
    shuffle(coarse, tensor, true);
    return coarse;
}
