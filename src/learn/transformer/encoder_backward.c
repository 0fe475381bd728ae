#include "learn/transformer/encoder_backward.h"

#include "base/numeric.h"
#include "kernels/gelu.h"
#include "kernels/product.h"
#include "learn/transformer/attention_backward.h"

/* Tokens go through a block's layers in bands that fit the cache. */
enum { BAND = 78 };

/* Adds the slope at the inputs of `standardise`, given its outputs y and their slope g:
 * factor * (g - mean(g) - y mean(g y)). */
KERNEL static void standardise_backward(Matrix outputs, const float *factors, Matrix slope,
                                        Matrix sum) {
    for (size_t i = 0; i < slope.rows; i++) {
        const float *row = matrix_row(outputs, i), *slopes = matrix_row(slope, i);
        float *sums = matrix_row(sum, i), plain[LANES] = {0}, weighted[LANES] = {0};
        for (size_t j = 0; j < slope.columns; j += LANES) {
#pragma omp simd
            for (int lane = 0; lane < LANES; lane++) {
                plain[lane] += slopes[j + lane];
                weighted[lane] += slopes[j + lane] * row[j + lane];
            }
        }
        float mean = sum_lanes(plain) / (float)slope.columns,
              along = sum_lanes(weighted) / (float)slope.columns;
        float factor = factors[i];
#pragma omp simd
        for (size_t j = 0; j < slope.columns; j++)
            sums[j] += factor * (slopes[j] - mean - row[j] * along);
    }
}

/* The derivative of x / 2 + the sum of c_n x^(2n + 2). */
KERNEL static void gelu_backward(const float *inputs, size_t count, float *slopes) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        float x = inputs[i], squared = MIN(x * x, GELU_REACH * GELU_REACH), series = 0;
#pragma GCC unroll 8
        for (int n = GELU_TERMS - 1; n >= 0; n--)
            series = series * squared + (float)(2 * n + 2) * GELU_POLYNOMIAL[n];
        slopes[i] *= x < -GELU_REACH ? 0 : x > GELU_REACH ? 1 : 0.5F + x * series;
    }
}

typedef struct {
    const AdaptedEncoder *adapted;
    const BlockTrace *trace;
    int block;
    Matrix token_slope;
    Matrix downs[BLOCK_LAYERS], ups[BLOCK_LAYERS]; /* the gradients, transposed */
    size_t first, count;                           /* the band */
    float *inputs;                                 /* of the last layer passed, as floats */
    Arena *scratch;
} Backward;

/* sum += thin' * wide, over the band's tokens. The rows of `wide` have no gaps. */
static void add_outer_products(const Backward *pass, Matrix thin, Matrix wide, Matrix sum) {
    Product *product = pass->first ? product_add : product_set;
    product(sum.values, &(MatrixView){thin.values, thin.columns, thin.rows, 1, thin.stride},
            wide.values, wide.columns);
}

static Matrix widened(const Backward *pass, Operand whole, float *room) {
    Matrix floats = matrix_over(room, pass->count, whole.columns);
    kernels()->widen(operand_rows(whole, pass->first, pass->count), floats);
    return floats;
}

/* Adds to the adapter's gradient, and sets the slope at the inputs unless it has no values. */
static void dense_backward(const Backward *pass, BlockLayer layer, Matrix slope,
                           Matrix input_slope) {
    ArenaMark mark = arena_mark(pass->scratch);
    DenseOperands forward = pass->trace->layers[layer];
    Precision precision = forward.input.precision;
    DenseOperands operands = {operand_new(precision, slope.rows, slope.columns, pass->scratch),
                              operand_new(precision, slope.rows, ADAPTER_RANK, pass->scratch)};
    Matrix low = matrix_new(slope.rows, ADAPTER_RANK, pass->scratch);
    Multiplication product = dense_prepare(&pass->adapted->layers[pass->block][layer].reverse,
                                           slope, operands, low.values, false, input_slope);
    add_outer_products(pass, low, widened(pass, forward.input, pass->inputs), pass->downs[layer]);
    add_outer_products(pass, widened(pass, forward.low_rank, low.values), slope, pass->ups[layer]);
    if (input_slope.values)
        kernels()->multiply(&product);
    arena_rewind(pass->scratch, mark);
}

/* Through a layer that read the standardised tokens, and into their slope. */
static void pass_reading(const Backward *pass, BlockLayer layer, Matrix slope, Matrix room) {
    dense_backward(pass, layer, slope, room);
    if (room.values)
        standardise_backward(matrix_over(pass->inputs, room.rows, room.columns),
                             pass->trace->factors[layer] + pass->first, room,
                             matrix_rows(pass->token_slope, pass->first, pass->count));
}

static void block_backward(Backward *pass) {
    EncoderShape shape = pass->adapted->encoder.shape;
    size_t tokens = pass->token_slope.rows;
    Matrix attended = matrix_new(tokens, shape.width, pass->scratch);
    Matrix hidden = matrix_new(BAND, shape.hidden, pass->scratch),
           narrow = matrix_new(BAND, shape.width, pass->scratch);
    for (pass->first = 0; pass->first < tokens; pass->first += BAND) {
        hidden.rows = narrow.rows = pass->count = MIN(tokens - pass->first, (size_t)BAND);
        Matrix slope = matrix_rows(pass->token_slope, pass->first, pass->count);
        dense_backward(pass, CONTRACTION, slope, hidden);
        gelu_backward(widened(pass, pass->trace->expanded, pass->inputs).values,
                      hidden.rows * hidden.columns, hidden.values);
        pass_reading(pass, EXPANSION, hidden, narrow);
        dense_backward(pass, PROJECTION, slope, matrix_rows(attended, pass->first, pass->count));
    }
    Matrix qkv = matrix_new(tokens, layer_outputs(shape, QKV), pass->scratch);
    attention_backward(pass->trace->qkv, shape.heads, attended, qkv, pass->scratch);
    if (pass->block == pass->adapted->first_block)
        narrow.values = NULL; /* nothing further back learns */
    for (pass->first = 0; pass->first < tokens; pass->first += BAND) {
        narrow.rows = pass->count = MIN(tokens - pass->first, (size_t)BAND);
        pass_reading(pass, QKV, matrix_rows(qkv, pass->first, pass->count), narrow);
    }
}

static void store_gradient(Matrix transposed, float *gradient) {
    matrix_transpose(transposed, ADAPTER_RANK, transposed.columns,
                     matrix_over(gradient, transposed.columns, ADAPTER_RANK));
}

void encoder_backward(const AdaptedEncoder *adapted, const EncoderTrace *trace, Matrix features,
                      Matrix slope, float *gradient, Arena *scratch) {
    EncoderShape shape = adapted->encoder.shape;
    size_t width = shape.width, widest = MAX(3 * width, (size_t)shape.hidden);
    ArenaMark start = arena_mark(scratch);
    Backward pass = {adapted, .token_slope = matrix_zeroed(features.rows, width, scratch),
                     .inputs = NEW(scratch, float, BAND *widest), .scratch = scratch};
    for (BlockLayer layer = 0; layer < BLOCK_LAYERS; layer++) {
        pass.downs[layer] = matrix_new(ADAPTER_RANK, layer_inputs(shape, layer), scratch);
        pass.ups[layer] = matrix_new(ADAPTER_RANK, layer_outputs(shape, layer), scratch);
    }
    for (pass.block = shape.blocks - 1; pass.block >= adapted->first_block; pass.block--) {
        for (int tap = 0; tap < ENCODER_TAPS; tap++)
            if (tap_depth(shape, tap) == pass.block + 1)
                standardise_backward(matrix_columns(features, tap * width, width),
                                     trace->tap_factors[tap],
                                     matrix_columns(slope, tap * width, width), pass.token_slope);
        ArenaMark mark = arena_mark(scratch);
        pass.trace = &trace->blocks[pass.block];
        block_backward(&pass);
        arena_rewind(scratch, mark);
        for (BlockLayer layer = 0; layer < BLOCK_LAYERS; layer++) {
            store_gradient(pass.downs[layer], gradient + adapted->layers[pass.block][layer].down);
            store_gradient(pass.ups[layer], gradient + adapted->layers[pass.block][layer].up);
        }
    }
    arena_rewind(scratch, start);
}
