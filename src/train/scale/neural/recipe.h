#pragma once

#include "train/trainer.h"

extern const Recipe SCALE_NEURAL_RECIPE;

/* `settings` are not read. */
bool scale_neural_can_use(const void *settings, const Sample *sample);
/* Fits the task into `section`, on the network at the model's root. Samples without the truth are
 * passed over. Collective. */
bool scale_neural_finish(Job *job, const void *settings, Section section, Error *error);
