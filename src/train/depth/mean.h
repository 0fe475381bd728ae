/* Training `mean`, which the other methods keep as their baseline. */
#pragma once

#include "train/trainer.h"

extern const Recipe MEAN_RECIPE;

/* Saves the mean depths and the default camera, or fails if no sample has a map. Collective. */
bool depth_mean_train(Job *job, Section model, Error *error);
/* The same, but without maps the mean is one metre. */
bool depth_baseline_train(Job *job, Section model, Error *error);

/* For Recipe.can_use. */
bool has_depth_map(const void *settings, const Sample *sample);
