/* Training the method `neural` of `edges`. */
#pragma once

#include "train/trainer.h"

extern const Recipe NEURAL_EDGES_RECIPE;

/* Fits all that follows the network, which is at the root of `section`, and puts the detector in
 * `section`. Samples without a mask are passed over. `settings` may be NULL. Collective. */
bool edges_neural_finish(Job *job, const void *settings, Section section, Error *error);

bool edges_neural_can_use(const void *settings, const Sample *sample);
