#include "learn/transformer/adapters.h"

#include "base/numeric.h"
#include "kernels/product.h"

#include <string.h>

/* The first third of the blocks finds edges and textures, which suit any task as they are. */
static int first_adapted_block(EncoderShape shape) {
    return shape.blocks / 3;
}

static Packed pack_transposed(Matrix weights, Precision precision, Arena *arena) {
    Packed packed = packed_new(precision, weights.rows, weights.columns, arena);
    kernels()->pack_rows(weights, packed, 0);
    return packed;
}

AdaptedEncoder adapted_new(const EncoderWeights *frozen, Precision precision, Arena *arena) {
    EncoderShape shape = frozen->shape;
    AdaptedEncoder adapted = {encoder_pack(frozen, precision, arena), first_adapted_block(shape),
                              arena_zeroed(arena, shape.blocks, sizeof *adapted.layers), 0};
    for (int block = adapted.first_block; block < shape.blocks; block++)
        for (BlockLayer layer = 0; layer < BLOCK_LAYERS; layer++) {
            size_t inputs = layer_inputs(shape, layer), outputs = layer_outputs(shape, layer);
            Dense *dense = &adapted.encoder.blocks[block].layers[layer];
            dense->down = packed_new(precision, inputs, ADAPTER_RANK, arena);
            dense->up = packed_new(precision, ADAPTER_RANK, outputs, arena);
            adapted.layers[block][layer] = (AdaptedLayer){
                {.weights = pack_transposed(frozen->blocks[block][layer].weights, precision, arena),
                 .down = packed_new(precision, outputs, ADAPTER_RANK, arena),
                 .up = packed_new(precision, ADAPTER_RANK, inputs, arena)},
                adapted.size,
                adapted.size + inputs * ADAPTER_RANK};
            adapted.size += (inputs + outputs) * ADAPTER_RANK;
        }
    return adapted;
}

typedef struct {
    int block;
    BlockLayer layer;
    Matrix down, up;
} Adapter;

static int adapter_count(const AdaptedEncoder *adapted) {
    return (adapted->encoder.shape.blocks - adapted->first_block) * BLOCK_LAYERS;
}

/* `weights` may be NULL, for the shapes alone. */
static Adapter adapter_at(const AdaptedEncoder *adapted, int index, const float *weights) {
    int block = adapted->first_block + index / BLOCK_LAYERS;
    BlockLayer layer = index % BLOCK_LAYERS;
    EncoderShape shape = adapted->encoder.shape;
    const AdaptedLayer *places = &adapted->layers[block][layer];
    return (Adapter){block, layer,
                     matrix_over(weights ? (float *)weights + places->down : NULL,
                                 layer_inputs(shape, layer), ADAPTER_RANK),
                     matrix_over(weights ? (float *)weights + places->up : NULL,
                                 layer_outputs(shape, layer), ADAPTER_RANK)};
}

void adapters_start(const AdaptedEncoder *adapted, Random *random, float *weights) {
    memset(weights, 0, adapted->size * sizeof *weights);
    for (int i = 0; i < adapter_count(adapted); i++) {
        Matrix down = adapter_at(adapted, i, weights).down;
        double reach = sqrt(3 / (double)down.rows);
        for (size_t k = 0; k < down.rows * ADAPTER_RANK; k++)
            down.values[k] = (float)random_between(random, -reach, reach);
    }
}

void adapters_list(const AdaptedEncoder *adapted, const EncoderWeights *frozen, Arena *arena,
                   WeightGroups *groups) {
    for (int i = 0; i < adapter_count(adapted); i++) {
        Adapter adapter = adapter_at(adapted, i, NULL);
        Matrix weights = frozen->blocks[adapter.block][adapter.layer].weights;
        float size = sqrtf(dot(weights.values, weights.values, weights.rows * weights.columns) /
                           (float)weights.rows);
        /* An orthogonal step has one length, however many rows share it. */
        size *= sqrtf((float)adapter.up.rows / (float)frozen->shape.width);
        PUSH(arena, *groups, (WeightGroup){adapter.down.rows, ADAPTER_RANK, &MUON, 1});
        PUSH(arena, *groups, (WeightGroup){adapter.up.rows, ADAPTER_RANK, &MUON, size});
    }
}

void adapters_set(AdaptedEncoder *adapted, const float *weights) {
#pragma omp parallel for
    for (int i = 0; i < adapter_count(adapted); i++) {
        Adapter adapter = adapter_at(adapted, i, weights);
        const Dense *forward = &adapted->encoder.blocks[adapter.block].layers[adapter.layer];
        const Dense *reverse = &adapted->layers[adapter.block][adapter.layer].reverse;
        kernels()->pack_rows(adapter.down, forward->down, 0);
        kernels()->pack_columns(adapter.up, forward->up, 0);
        kernels()->pack_rows(adapter.up, reverse->down, 0);
        kernels()->pack_columns(adapter.down, reverse->up, 0);
    }
}

void adapters_merge(const AdaptedEncoder *adapted, const float *weights, EncoderWeights *frozen,
                    Arena *scratch) {
    for (int i = 0; i < adapter_count(adapted); i++) {
        ArenaMark mark = arena_mark(scratch);
        Adapter adapter = adapter_at(adapted, i, weights);
        Matrix down = matrix_new(ADAPTER_RANK, adapter.down.rows, scratch);
        matrix_transpose(adapter.down, down.columns, ADAPTER_RANK, down);
        product_add(
            frozen->blocks[adapter.block][adapter.layer].weights.values,
            &(MatrixView){adapter.up.values, adapter.up.rows, ADAPTER_RANK, ADAPTER_RANK, 1},
            down.values, down.columns);
        arena_rewind(scratch, mark);
    }
}
