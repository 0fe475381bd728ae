/* A grid of cells, row by row, each of `channels` floats: a multiple of LANES. The arena that a
 * function is given owns its result. */
#pragma once

#include "kernels/operands.h"

typedef struct {
    int width, height, channels;
    float *values;
} Tensor;

/* All zero. */
Tensor tensor_new(int width, int height, int channels, Arena *arena);
Tensor tensor_unset(int width, int height, int channels, Arena *arena);

static inline float *tensor_cell(Tensor tensor, int x, int y) {
    return tensor.values + ((ptrdiff_t)y * tensor.width + x) * tensor.channels;
}

/* The number of floats. */
static inline size_t tensor_size(Tensor tensor) {
    return (size_t)tensor.width * (size_t)tensor.height * (size_t)tensor.channels;
}

/* A row for each cell. */
static inline Matrix tensor_matrix(Tensor tensor) {
    return matrix_over(tensor.values, (size_t)tensor.width * tensor.height, tensor.channels);
}

/* `factor` times the sum of each block of cells, at a size that divides the tensor's. */
Tensor tensor_pooled(Tensor tensor, int width, int height, float factor, Arena *arena);
/* `base` plus `factor` times `coarse`, whose size divides that of `base`. */
Tensor tensor_plus_spread(Tensor base, Tensor coarse, float factor, Arena *arena);

/* Twice the size, by linear interpolation; and the adjoint of that. */
Tensor tensor_interpolated(Tensor tensor, Arena *arena);
Tensor tensor_interpolation_adjoint(Tensor doubled, Arena *arena);

/* Deals each cell's channels out to `side` x `side` cells (Shi and others, 2016); and back. */
Tensor tensor_shuffled(Tensor tensor, int side, Arena *arena);
Tensor tensor_unshuffled(Tensor tensor, int side, Arena *arena);
