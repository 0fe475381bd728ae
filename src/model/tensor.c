#include "model/tensor.h"

#include "base/simd.h"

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

KERNEL static void halve(Tensor whole, float factor, Tensor half) {
    int channels = whole.channels;
    for (int y = 0; y < half.height; y++)
        for (int x = 0; x < half.width; x++) {
            const float *upper = tensor_cell(whole, 2 * x, 2 * y);
            const float *lower = tensor_cell(whole, 2 * x, 2 * y + 1);
            float *out = tensor_cell(half, x, y);
#pragma omp simd
            for (int i = 0; i < channels; i++)
                out[i] =
                    factor * ((upper[i] + upper[i + channels]) + (lower[i] + lower[i + channels]));
        }
}

Tensor tensor_halved(Tensor tensor, float factor, Arena *arena) {
    Tensor half = tensor_unset(tensor.width / 2, tensor.height / 2, tensor.channels, arena);
    halve(tensor, factor, half);
    return half;
}

KERNEL static void add_doubled(Tensor base, Tensor half, float factor, Tensor sum) {
    for (int y = 0; y < base.height; y++)
        for (int x = 0; x < base.width; x++) {
            const float *fine = tensor_cell(base, x, y), *coarse = tensor_cell(half, x / 2, y / 2);
            float *out = tensor_cell(sum, x, y);
#pragma omp simd
            for (int i = 0; i < base.channels; i++)
                out[i] = fine[i] + factor * coarse[i];
        }
}

Tensor tensor_plus_doubled(Tensor base, Tensor half, float factor, Arena *arena) {
    Tensor sum = tensor_unset(base.width, base.height, base.channels, arena);
    add_doubled(base, half, factor, sum);
    return sum;
}
