/* What every method of `scale` does with the truth. */
#pragma once

#include "train/scene/truth.h"

/* For Recipe.can_use. */
bool scale_can_use(const void *settings, const Sample *sample);

/* Keeps the mean and the range of the levels, and the usual camera. Collective. */
bool scale_save_truth(Job *job, const SceneTruths *truths, Section model, Error *error);

/* Sets the job's score from an estimate for each of this rank's samples. Collective. */
void scale_score_held_out(Job *job, const SceneTruths *truths, const SceneEstimate *estimates);
