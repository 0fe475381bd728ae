#include "learn/transformer/adapters.h"

#include "base/numeric.h"

#include <string.h>

/* Each row of `matrix` becomes a row, in any precision. `room` holds as many floats. */
static void pack_transposed(Matrix matrix, float *room, Packed packed) {
    Matrix turned = matrix_over(room, matrix.columns, matrix.rows);
    matrix_transpose(matrix, matrix.rows, matrix.columns, turned);
    kernels()->pack_columns(turned, packed, 0);
}

static Dense reverse_of(Matrix weights, Precision precision, Arena *arena) {
    Dense reverse = {packed_new(precision, weights.rows, weights.columns, arena),
                     .down = packed_new(precision, weights.rows, ADAPTER_RANK, arena),
                     .up = packed_new(precision, ADAPTER_RANK, weights.columns, arena)};
    ArenaMark mark = arena_mark(arena);
    pack_transposed(weights, matrix_new(weights.rows, weights.columns, arena).values,
                    reverse.weights);
    arena_rewind(arena, mark);
    return reverse;
}

AdaptedEncoder adapted_new(const EncoderWeights *frozen, Precision precision, Arena *arena) {
    EncoderShape shape = frozen->shape;
    AdaptedEncoder adapted = {encoder_pack(frozen, precision, arena), first_adapted_block(shape),
                              arena_zeroed(arena, shape.blocks, sizeof *adapted.layers),
                              adapter_offset(shape, adapter_count(shape))};
    for (int block = adapted.first_block; block < shape.blocks; block++)
        for (BlockLayer layer = 0; layer < BLOCK_LAYERS; layer++) {
            size_t inputs = layer_inputs(shape, layer), outputs = layer_outputs(shape, layer);
            size_t start =
                adapter_offset(shape, (block - adapted.first_block) * BLOCK_LAYERS + (int)layer);
            Dense *dense = &adapted.encoder.blocks[block].layers[layer];
            dense->down = packed_new(precision, inputs, ADAPTER_RANK, arena);
            dense->up = packed_new(precision, ADAPTER_RANK, outputs, arena);
            adapted.layers[block][layer] =
                (AdaptedLayer){reverse_of(frozen->blocks[block][layer].weights, precision, arena),
                               start, start + inputs * ADAPTER_RANK};
        }
    return adapted;
}

void adapters_start(const AdaptedEncoder *adapted, Random *random, float *weights) {
    memset(weights, 0, adapted->size * sizeof *weights);
    for (int i = 0; i < adapter_count(adapted->encoder.shape); i++) {
        Matrix down = adapter_at(adapted->encoder.shape, i, weights).down;
        double reach = sqrt(3 / (double)down.rows);
        for (size_t k = 0; k < down.rows * ADAPTER_RANK; k++)
            down.values[k] = (float)random_between(random, -reach, reach);
    }
}

void adapters_list(const AdaptedEncoder *adapted, const EncoderWeights *frozen, Arena *arena,
                   WeightGroups *groups) {
    for (int i = 0; i < adapter_count(adapted->encoder.shape); i++) {
        Adapter adapter = adapter_at(adapted->encoder.shape, i, NULL);
        Matrix weights = frozen->blocks[adapter.block][adapter.layer].weights;
        float size = sqrtf(dot(weights.values, weights.values, weights.rows * weights.columns) /
                           (float)weights.rows);
        /* An orthogonal step has one length, however many rows share it. */
        size *= sqrtf((float)adapter.up.rows / (float)frozen->shape.width);
        PUSH(arena, *groups, (WeightGroup){adapter.down.rows, ADAPTER_RANK, &MUON, 1});
        PUSH(arena, *groups, (WeightGroup){adapter.up.rows, ADAPTER_RANK, &MUON, size});
    }
}

void adapters_set(AdaptedEncoder *adapted, const float *weights, Arena *scratch) {
    ArenaMark mark = arena_mark(scratch);
    float *turned = NEW(scratch, float, adapted->size);
#pragma omp parallel for
    for (int i = 0; i < adapter_count(adapted->encoder.shape); i++) {
        Adapter adapter = adapter_at(adapted->encoder.shape, i, weights);
        const Dense *forward = &adapted->encoder.blocks[adapter.block].layers[adapter.layer];
        const AdaptedLayer *layer = &adapted->layers[adapter.block][adapter.layer];
        pack_transposed(adapter.down, turned + layer->down, forward->down);
        kernels()->pack_columns(adapter.up, forward->up, 0);
        pack_transposed(adapter.up, turned + layer->down, layer->reverse.down);
        kernels()->pack_columns(adapter.down, layer->reverse.up, 0);
    }
    arena_rewind(scratch, mark);
}
