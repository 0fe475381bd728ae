/* The method `neural`: a ranker that is also told what the network sees either side of each
 * boundary. */
#pragma once

#include "model/projection.h"
#include "tasks/neural/model.h"
#include "tasks/order/ranker.h"

typedef struct {
    NeuralModel network;
    Projection projection; /* of neural_tokens */
    bool knows_metres;     /* not if the heads never learned any, and then it gives no depths */
    Ranker ranker;         /* `perceive` needs none */
} NeuralOrderer;

/* The shape of what it perceives. */
extern const CueTable PERCEIVED_CUES;

/* As in OrderMethod. The state is a NeuralOrderer. */
bool neural_order_load(Section section, int variant, Arena *arena, const void **state,
                       Error *error);
Perceiver neural_order_perceive;
PairScores neural_order_scores(const void *state, const View *view, Arena *arena);
