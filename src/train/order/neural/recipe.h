/* Training `neural`: the network and its detector, then a ranker on what they give. */
#pragma once

#include "train/neural/fit.h"
#include "train/order/options.h"

typedef struct {
    NeuralSettings neural;
    RankerChoices ranker;
} NeuralOrderSettings;

extern const Recipe NEURAL_ORDER_RECIPE;

/* `settings` may be NULL, for the defaults. */
bool order_neural_can_use(const void *settings, const Sample *sample);

/* Fits all that follows the network into `section`. The model's root has the network, and the
 * detector as its section "edges" unless the model is for given masks only. Collective. */
bool order_neural_finish(Job *job, const void *settings, Section section, Error *error);
