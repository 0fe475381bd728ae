#include "model/transformer/low_rank.h"

#include "kernels/product.h"

/* The first third of the blocks finds edges and textures, which suit any task as they are. */
int first_adapted_block(EncoderShape shape) {
    return shape.blocks / 3;
}

int adapter_count(EncoderShape shape) {
    return (shape.blocks - first_adapted_block(shape)) * BLOCK_LAYERS;
}

size_t adapter_offset(EncoderShape shape, int index) {
    size_t rows = 0;
    for (int i = 0; i < index; i++)
        rows += layer_inputs(shape, i % BLOCK_LAYERS) + layer_outputs(shape, i % BLOCK_LAYERS);
    return rows * ADAPTER_RANK;
}

Adapter adapter_at(EncoderShape shape, int index, const float *weights) {
    BlockLayer layer = index % BLOCK_LAYERS;
    size_t inputs = layer_inputs(shape, layer);
    float *down = weights ? (float *)weights + adapter_offset(shape, index) : NULL;
    return (Adapter){first_adapted_block(shape) + index / BLOCK_LAYERS, layer,
                     matrix_over(down, inputs, ADAPTER_RANK),
                     matrix_over(down ? down + inputs * ADAPTER_RANK : NULL,
                                 layer_outputs(shape, layer), ADAPTER_RANK)};
}

void adapters_merge(const float *weights, EncoderWeights *frozen, Arena *scratch) {
    for (int i = 0; i < adapter_count(frozen->shape); i++) {
        ArenaMark mark = arena_mark(scratch);
        Adapter adapter = adapter_at(frozen->shape, i, weights);
        Matrix down = matrix_new(ADAPTER_RANK, adapter.down.rows, scratch);
        matrix_transpose(adapter.down, down.columns, ADAPTER_RANK, down);
        product_add(
            frozen->blocks[adapter.block][adapter.layer].weights.values,
            &(MatrixView){adapter.up.values, adapter.up.rows, ADAPTER_RANK, ADAPTER_RANK, 1},
            down.values, down.columns);
        arena_rewind(scratch, mark);
    }
}
