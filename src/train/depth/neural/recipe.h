/* Training `depth --method neural`. */
#pragma once

#include "train/trainer.h"

extern const Recipe NEURAL_DEPTH_RECIPE;

/* Fits the baseline into `section`, and scores the network at the model's root. Collective. */
bool depth_neural_finish(Job *job, const void *settings, Section section, Error *error);

bool depth_neural_can_use(const void *settings, const Sample *sample);
