/* What the network makes of some of the samples, as far as the ranker's cues depend on it. */
#pragma once

#include "model/projection.h"
#include "tasks/neural/model.h"
#include "train/job.h"

/* In both, `fingerprint` is that of the network. They are collective. */

/* The principal components of neural_tokens, in the job's arena. */
bool survey_tokens(Job *job, const NeuralModel *network, uint64_t fingerprint,
                   Projection *projection, Error *error);

/* A network errs less on depth maps that it has learned than on new photographs, and a ranker that
 * saw only those would trust it too far. Sigma is calibrated on new ones, so errors of r sigma tell
 * of that. Gives r^2 of its tokens, with which it does about as well as on a new photograph; or 0
 * if r is about 1 or more. */
bool survey_handicap(Job *job, const NeuralModel *network, uint64_t fingerprint, int *tokens,
                     Error *error);
