/* A vision transformer (Dosovitskiy and others, 2021) of DINOv2's kind (Oquab and others, 2024):
 *
 *     x = [class token; patches * embedding] + positions
 *     x += attention(standardise(x) * qkv) * projection      } in each block
 *     x += gelu(standardise(x) * expansion) * contraction    }
 *
 * The gains of the normalisations and of the layers are folded into the weights, as are the means
 * and spreads of the pixels. The trainer and the predictor run this same pass. */
#pragma once

#include "image/image.h"
#include "model/transformer/dense.h"

typedef struct {
    int width, hidden, heads, blocks;
    int patch;         /* pixels a side */
    int position_side; /* of the square of position embeddings */
    float epsilon;     /* of the normalisations */
} EncoderShape;

/* Fails for a shape that the kernels cannot run, or past the limits. */
bool encoder_check_shape(EncoderShape shape, Error *error);

typedef enum { QKV, PROJECTION, EXPANSION, CONTRACTION, BLOCK_LAYERS } BlockLayer;

static inline size_t layer_inputs(EncoderShape shape, BlockLayer layer) {
    return layer == CONTRACTION ? shape.hidden : shape.width;
}

static inline size_t layer_outputs(EncoderShape shape, BlockLayer layer) {
    return layer == QKV ? 3 * shape.width : layer == EXPANSION ? shape.hidden : shape.width;
}

/* A patch's bytes less 128, row by row, and then zeros. */
size_t embedding_inputs(EncoderShape shape);

typedef struct {
    Dense layers[BLOCK_LAYERS];
} Block;

typedef struct {
    EncoderShape shape;
    Dense embedding;
    const float *class_token; /* with its position */
    const float *positions;
    Block *blocks;
} Encoder;

/* The features are the standardised tokens after each quarter of the blocks, side by side. */
enum { ENCODER_TAPS = 4 };

/* How many blocks come before a tap. */
static inline int tap_depth(EncoderShape shape, int tap) {
    return (shape.blocks * (tap + 1) + ENCODER_TAPS - 1) / ENCODER_TAPS;
}

/* What a pass keeps of a block, for backpropagation and for choosing ranges of bytes. */
typedef struct {
    DenseOperands layers[BLOCK_LAYERS];
    Operand qkv, expanded;        /* outputs; the second is before GELU */
    float *factors[BLOCK_LAYERS]; /* by which QKV's and EXPANSION's inputs were standardised */
} BlockTrace;

typedef struct {
    int first_block; /* given; nothing is kept of the blocks before it */
    BlockTrace *blocks;
    float *tap_factors[ENCODER_TAPS];
} EncoderTrace;

/* A row for the class token, then one for each patch in reading order. The picture is made of whole
 * patches. `trace` is NULL for a stored model. Outside a parallel region it uses all
 * threads, whose number does not change the result. */
Matrix encoder_forward(const Encoder *encoder, Image picture, EncoderTrace *trace, Arena *arena);
