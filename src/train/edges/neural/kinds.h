/* Learning the projection of tasks/edges/neural/traits.h, from pairs of tokens that lie in one true
 * segment and in two. */
#pragma once

#include "model/projection.h"
#include "tasks/neural/model.h"
#include "train/job.h"

/* `fingerprint` is the model's, and `masks` how many training samples have one. The job's arena
 * owns the result. Collective. */
bool kinds_train(Job *job, const NeuralModel *model, uint64_t fingerprint, size_t masks,
                 Projection *kinds, Error *error);
