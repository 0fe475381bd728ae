#pragma once

#include "train/trainer.h"

extern const Recipe STAGE_NEURAL_RECIPE;

/* `settings` begin with StageSettings, or are NULL for the defaults. */
bool stage_neural_can_use(const void *settings, const Sample *sample);
/* Fits the task into `section`, on the network at the model's root. Samples without the truth are
 * passed over. Collective. */
bool stage_neural_finish(Job *job, const void *settings, Section section, Error *error);
