/* An encoder's weights as plain floats: where they come from, and how they are packed and stored.
 */
#pragma once

#include "data/model_file.h"
#include "model/transformer/encoder.h"

typedef struct {
    Matrix weights; /* a row for each output */
    float *bias;
} FloatLayer;

typedef struct {
    EncoderShape shape;
    FloatLayer embedding;
    float *class_token, *positions;
    FloatLayer (*blocks)[BLOCK_LAYERS];
} EncoderWeights;

/* All zero. */
EncoderWeights encoder_weights_new(EncoderShape shape, Arena *arena);
/* Changes when any weight does. */
uint64_t encoder_weights_hash(const EncoderWeights *weights);

/* It shares the biases and the positions with `weights`. */
Encoder encoder_pack(const EncoderWeights *weights, Precision precision, Arena *arena);

/* The largest size that each input of a block's layers was seen to take: for each block, each
 * layer's inputs in turn. */
size_t input_peak_count(EncoderShape shape);

/* Stores the weights as bytes. Each input's range is shared between its weights and its values, as
 * in SmoothQuant (Xiao and others, 2023), so that a few large inputs do not coarsen the rest. */
void encoder_save(const EncoderWeights *weights, const float *input_peaks, Section section);

/* The weights stay in the section. */
bool encoder_load(Section section, Arena *arena, Encoder *encoder, Error *error);

/* The floats that a loaded encoder's bytes stand for. */
EncoderWeights encoder_unpack(const Encoder *encoder, Arena *arena);
