/* A grid of cells, row by row, each of `channels` floats: a multiple of LANES. The arena that a
 * function is given owns its result. */
#pragma once

#include "base/arena.h"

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

/* `factor` times the sum of each 2 x 2 block. */
Tensor tensor_halved(Tensor tensor, float factor, Arena *arena);
/* `base` plus `factor` times `half`, each of whose cells covers 2 x 2. */
Tensor tensor_plus_doubled(Tensor base, Tensor half, float factor, Arena *arena);
