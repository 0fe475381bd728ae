/* Low-rank adapters (Hu and others, 2022) as they are stored: each layer of the later blocks gains
 * `down * up'`, two matrices of ADAPTER_RANK columns. All lie in one array, in the layers' order.
 */
#pragma once

#include "model/transformer/weights.h"

typedef struct {
    int block;
    BlockLayer layer;
    Matrix down, up;
} Adapter;

int first_adapted_block(EncoderShape shape);
int adapter_count(EncoderShape shape);
/* Where an adapter starts in the array; with `adapter_count`, the array's size. */
size_t adapter_offset(EncoderShape shape, int index);
/* `weights` may be NULL, for the shapes alone. */
Adapter adapter_at(EncoderShape shape, int index, const float *weights);

/* Adds the adapters' products to the frozen weights. */
void adapters_merge(const float *weights, EncoderWeights *frozen, Arena *scratch);
