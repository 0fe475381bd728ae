/* Whole maps from a model, for samples that have none (self-training: Xie and others, 2020). */
#pragma once

#include "data/sample.h"
#include "tasks/neural/model.h"
#include "train/trainer.h"

/* Mixes the model into `fingerprint`. Errors name the file. Collective. */
bool teacher_open(Job *job, const char *path, NeuralModel *teacher, uint64_t *fingerprint,
                  Error *error);

/* In metres, at `size`, and infinite in the sky. */
Plane model_depths(const NeuralModel *model, const Query *query, Size size, Arena *arena);

/* The same, at the scale of the sample's `points` or `mean_depth` where it has them. */
Plane teacher_depths(const NeuralModel *teacher, const Sample *sample, Image photo, Size size,
                     Arena *arena);
