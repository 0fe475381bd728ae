/* A DINOv2 encoder as the Hugging Face hub gives it: config.json and model.safetensors. */
#pragma once

#include "model/transformer/weights.h"

/* Errors name the file. */
bool pretrained_read(const char *folder, Arena *arena, EncoderWeights *weights, Error *error);

/* The two halves of that. Their errors give the cause. */
bool pretrained_shape(Bytes config, Arena *arena, EncoderShape *shape, Error *error);
bool pretrained_weights(Bytes safetensors, EncoderShape shape, Arena *arena,
                        EncoderWeights *weights, Error *error);
