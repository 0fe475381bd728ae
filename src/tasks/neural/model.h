/* The part of a model that all tasks' `neural` methods share: the encoder and the heads. */
#pragma once

#include "image/resize.h"
#include "model/transformer/encoder.h"
#include "tasks/neural/heads.h"

typedef struct {
    Encoder encoder;
    Network heads;
    int tokens; /* what it was trained around, and so the default */
} NeuralModel;

/* From the root of any section of a model, where the weights stay. */
bool neural_load(Section model, Arena *arena, NeuralModel *neural, Error *error);

/* The columns and rows of about `tokens` patches, in the shape of a picture. */
Size token_grid(int width, int height, int tokens);
