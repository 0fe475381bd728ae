/* Threads take bands of tokens. Between one block's attention and the next, a band needs nothing
 * from the others, so it stays in its core's cache and the threads meet once a block. */
#include "model/transformer/encoder.h"

#include "base/numeric.h"
#include "model/transformer/attention.h"

#include <omp.h>
#include <string.h>

/* Bands are whole tiles of the product. The hidden layer of the longest fills most of a megabyte.
 */
enum { BAND_STEP = 6, LONGEST_BAND = 78 };

bool encoder_check_shape(EncoderShape shape, Error *error) {
    if (shape.width < 1 || shape.width > 4096 || shape.hidden < 1 || shape.hidden > 16384 ||
        shape.blocks < 1 || shape.blocks > 64 || shape.patch < 2 || shape.patch > 32 ||
        shape.position_side < 1 || shape.position_side > 128 || shape.heads < 1 ||
        !(shape.epsilon > 0 && shape.epsilon < 1))
        return fail(error, "the encoder's shape is impossible, or past the limits");
    if (shape.width % shape.heads || shape.width / shape.heads % LANES || shape.hidden % LANES)
        return fail(error,
                    "the widths of the encoder's heads and hidden layers must be multiples of %d",
                    LANES);
    return true;
}

size_t embedding_inputs(EncoderShape shape) {
    return round_up(3 * (size_t)shape.patch * shape.patch, LANES);
}

/* One thread's. */
typedef struct {
    float *narrow, *wide, *low_rank, *remainders;
    OperandRoom input, low_rank_input;
    AttentionRoom attention;
} Workspace;

typedef struct {
    const Encoder *encoder;
    Image picture;
    EncoderTrace *trace;
    Matrix tokens, features;
    Attention attention[2]; /* of even and odd blocks: one is read while the next is stored */
} Pass;

typedef struct {
    const Pass *pass;
    const Workspace *work;
    size_t first, count;
    Matrix tokens;
} Band;

static const BlockTrace *trace_of(const Band *band, int block) {
    const EncoderTrace *trace = band->pass->trace;
    return trace && block >= trace->first_block ? &trace->blocks[block] : NULL;
}

static Operand own_rows(const Band *band, Operand whole) {
    return operand_rows(whole, band->first, band->count);
}

static DenseOperands passing_operands(const Band *band, const Dense *dense, Matrix input) {
    Precision precision = dense->weights.precision;
    return (DenseOperands){
        operand_in(band->work->input, precision, input.rows, input.columns),
        operand_in(band->work->low_rank_input, precision, input.rows, ADAPTER_RANK)};
}

/* Rounding errors of the patches average out, but the class token's would reach the scene's scale
 * whole, and make it flicker. */
static void apply_layer(const Band *band, int block, BlockLayer layer, Matrix input,
                        Matrix output) {
    const Dense *dense = &band->pass->encoder->blocks[block].layers[layer];
    const BlockTrace *trace = trace_of(band, block);
    DenseOperands operands = passing_operands(band, dense, input);
    if (trace)
        operands = (DenseOperands){own_rows(band, trace->layers[layer].input),
                                   own_rows(band, trace->layers[layer].low_rank)};
    Multiplication product = dense_prepare(dense, input, operands, band->work->low_rank,
                                           layer == PROJECTION || layer == CONTRACTION, output);
    product.gelu = layer == EXPANSION && !trace;
    kernels()->multiply(&product);
    if (!band->first && dense->smoothing)
        dense_refine_first_row(dense, input, product, band->work->remainders);
}

/* A layer that reads the standardised tokens, into the wide workspace. */
static Matrix read_tokens(const Band *band, int block, BlockLayer layer) {
    EncoderShape shape = band->pass->encoder->shape;
    const BlockTrace *trace = trace_of(band, block);
    Matrix input = matrix_over(band->work->narrow, band->count, shape.width);
    Matrix output = matrix_over(band->work->wide, band->count, layer_outputs(shape, layer));
    kernels()->standardise(band->tokens, shape.epsilon, input,
                           trace ? trace->factors[layer] + band->first : NULL);
    apply_layer(band, block, layer, input, output);
    return output;
}

static void begin_block(const Band *band, int block) {
    Matrix qkv = read_tokens(band, block, QKV);
    attention_store(&band->pass->attention[block % 2], qkv, band->first);
    const BlockTrace *trace = trace_of(band, block);
    if (trace)
        kernels()->narrow(qkv, NULL, own_rows(band, trace->qkv));
}

static void finish_block(const Band *band, int block) {
    const Pass *pass = band->pass;
    Matrix attended = matrix_over(band->work->narrow, band->count, band->tokens.columns);
    attention_apply(&pass->attention[block % 2], band->first, band->work->attention, attended);
    apply_layer(band, block, PROJECTION, attended, band->tokens);

    const BlockTrace *trace = trace_of(band, block);
    Matrix expanded = read_tokens(band, block, EXPANSION);
    if (trace) {
        kernels()->narrow(expanded, NULL, own_rows(band, trace->expanded));
        kernels()->gelu(expanded, expanded);
    }
    apply_layer(band, block, CONTRACTION, expanded, band->tokens);
}

static void tap_tokens(const Band *band, int depth) {
    const Pass *pass = band->pass;
    EncoderShape shape = pass->encoder->shape;
    Matrix features = matrix_rows(pass->features, band->first, band->count);
    for (int tap = 0; tap < ENCODER_TAPS; tap++)
        if (tap_depth(shape, tap) == depth)
            kernels()->standardise(band->tokens, shape.epsilon,
                                   matrix_columns(features, (size_t)tap * shape.width, shape.width),
                                   pass->trace ? pass->trace->tap_factors[tap] + band->first
                                               : NULL);
}

typedef struct {
    int places[4];
    float weights[4];
} CubicTaps;

/* Keys's kernel with a = -3/4, as PyTorch's bicubic interpolation has it. */
static CubicTaps cubic_taps(int place, int size, int side) {
    double centre = (place + 0.5) * side / size - 0.5;
    int first = (int)floor(centre) - 1;
    CubicTaps taps;
    for (int i = 0; i < 4; i++) {
        double x = fabs(first + i - centre);
        taps.places[i] = CLAMP(first + i, 0, side - 1);
        taps.weights[i] =
            (float)(x <= 1 ? (1.25 * x - 2.25) * x * x + 1 : -0.75 * (((x - 5) * x + 8) * x - 4));
    }
    return taps;
}

KERNEL static void interpolate_position(const Encoder *encoder, CubicTaps across, CubicTaps down,
                                        float *position) {
    size_t side = encoder->shape.position_side, width = encoder->shape.width;
    for (size_t first = 0; first < width; first += LANES) {
        float sums[LANES] = {0};
#pragma GCC unroll 16
        for (int i = 0; i < 16; i++) {
            const float *known = encoder->positions +
                                 (down.places[i / 4] * side + across.places[i % 4]) * width + first;
#pragma omp simd
            for (int lane = 0; lane < LANES; lane++)
                sums[lane] += down.weights[i / 4] * across.weights[i % 4] * known[lane];
        }
        memcpy(position + first, sums, sizeof sums);
    }
}

static void read_patch(const Pass *pass, size_t patch, float *pixels, float *position) {
    EncoderShape shape = pass->encoder->shape;
    Image picture = pass->picture;
    int columns = picture.width / shape.patch, run = 3 * shape.patch;
    int column = (int)(patch % columns), row = (int)(patch / columns);
    for (int y = 0; y < shape.patch; y++) {
        const uint8_t *bytes = picture.rgb + (size_t)(row * shape.patch + y) * 3 * picture.width +
                               (size_t)column * run;
        for (int i = 0; i < run; i++)
            *pixels++ = (float)(bytes[i] - 128);
    }
    interpolate_position(pass->encoder, cubic_taps(column, columns, shape.position_side),
                         cubic_taps(row, picture.height / shape.patch, shape.position_side),
                         position);
}

static void embed(const Band *band) {
    const Encoder *encoder = band->pass->encoder;
    size_t row_bytes = encoder->shape.width * sizeof(float);
    Matrix pixels = matrix_over(band->work->wide, band->count, embedding_inputs(encoder->shape));
    memset(pixels.values, 0, pixels.rows * pixels.columns * sizeof(float));
    memset(band->tokens.values, 0, band->count * row_bytes);
    for (size_t i = !band->first; i < band->count; i++)
        read_patch(band->pass, band->first + i - 1, matrix_row(pixels, i),
                   matrix_row(band->tokens, i));
    Multiplication product = dense_prepare(&encoder->embedding, pixels,
                                           passing_operands(band, &encoder->embedding, pixels),
                                           NULL, true, band->tokens);
    kernels()->multiply(&product);
    if (!band->first)
        memcpy(band->tokens.values, encoder->class_token, row_bytes);
}

/* From the attention of the block before `depth` up to that of the block after it. */
static void advance(const Band *band, int depth) {
    if (depth)
        finish_block(band, depth - 1);
    else
        embed(band);
    tap_tokens(band, depth);
    if (depth < band->pass->encoder->shape.blocks)
        begin_block(band, depth);
}

static Workspace workspace_new(const Pass *pass, size_t rows, Arena *arena) {
    EncoderShape shape = pass->encoder->shape;
    size_t widest = MAX((size_t)MAX(3 * shape.width, shape.hidden), embedding_inputs(shape));
    Precision precision = pass->encoder->embedding.weights.precision;
    return (Workspace){matrix_new(rows, shape.width, arena).values,
                       matrix_new(rows, widest, arena).values,
                       matrix_new(rows, ADAPTER_RANK, arena).values,
                       matrix_new(1, widest, arena).values,
                       operand_room(rows, words_for(widest, precision), arena),
                       operand_room(rows, ADAPTER_RANK, arena),
                       attention_room(pass->attention, arena)};
}

static void allocate_trace(const Encoder *encoder, size_t tokens, EncoderTrace *trace,
                           Arena *arena) {
    EncoderShape shape = encoder->shape;
    Precision precision = encoder->embedding.weights.precision;
    trace->blocks = NEW_ZERO(arena, BlockTrace, shape.blocks);
    for (BlockTrace *block = trace->blocks + trace->first_block;
         block < trace->blocks + shape.blocks; block++) {
        for (BlockLayer layer = 0; layer < BLOCK_LAYERS; layer++) {
            block->layers[layer] =
                (DenseOperands){operand_new(precision, tokens, layer_inputs(shape, layer), arena),
                                operand_new(precision, tokens, ADAPTER_RANK, arena)};
            block->factors[layer] = NEW(arena, float, tokens);
        }
        block->qkv =
            operand_new(real_precision(precision), tokens, layer_outputs(shape, QKV), arena);
        block->expanded = operand_new(real_precision(precision), tokens, shape.hidden, arena);
    }
    for (int tap = 0; tap < ENCODER_TAPS; tap++)
        trace->tap_factors[tap] = NEW(arena, float, tokens);
}

Matrix encoder_forward(const Encoder *encoder, Image picture, EncoderTrace *trace, Arena *arena) {
    EncoderShape shape = encoder->shape;
    size_t tokens = 1 + PIXELS(picture) / shape.patch / shape.patch;
    Pass pass = {encoder, picture, trace,
                 .features = matrix_new(tokens, (size_t)ENCODER_TAPS * shape.width, arena)};
    if (trace)
        allocate_trace(encoder, tokens, trace, arena);
    ArenaMark mark = arena_mark(arena);
    pass.tokens = matrix_new(tokens, shape.width, arena);
    for (int i = 0; i < 2; i++)
        pass.attention[i] = attention_new(encoder->embedding.weights.precision, tokens, shape.width,
                                          shape.heads, arena);

    size_t steps = (tokens + BAND_STEP - 1) / BAND_STEP;
    size_t threads = omp_in_parallel() ? 1 : MIN((size_t)omp_get_max_threads(), steps);
    size_t bands = round_up((steps * BAND_STEP + LONGEST_BAND - 1) / LONGEST_BAND, threads);
    Workspace *workspaces = NEW(arena, Workspace, threads);
    for (size_t i = 0; i < threads; i++)
        workspaces[i] = workspace_new(&pass, (steps + bands - 1) / bands * BAND_STEP, arena);
#pragma omp parallel num_threads(threads)
    for (int depth = 0; depth <= shape.blocks; depth++) {
#pragma omp for schedule(static)
        for (size_t i = 0; i < bands; i++) {
            size_t first = steps * i / bands * BAND_STEP;
            size_t count = MIN(steps * (i + 1) / bands * BAND_STEP, tokens) - first;
            advance(&(Band){&pass, &workspaces[omp_get_thread_num()], first, count,
                            matrix_rows(pass.tokens, first, count)},
                    depth);
        }
    }
    arena_rewind(arena, mark);
    return pass.features;
}
