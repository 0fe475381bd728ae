/* Setting the heads' targets, and calibrating tasks/scene/light/readout.h on their out-of-fold
 * scores. The job's arena owns the results. */
#pragma once

#include "tasks/scene/light/readout.h"
#include "train/scene/light/estimator.h"

/* Lays bands over the levels that the samples have, fewer for few samples. Collective. */
Readout readout_plan(Job *job, const SceneTruths *truths);

/* A target and a weight for each head. */
void readout_targets(const Readout *readout, const SceneTruth *truth, float *targets,
                     float *weights);

/* `scores` is this rank's samples x heads. Needs training->truths, and sets the estimates and the
 * accuracies. Collective. */
bool readout_train(Job *job, const double *scores, Readout *readout, SceneTraining *training,
                   Error *error);
