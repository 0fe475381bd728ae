/* Kernel ridge regression for all heads of tasks/scene/light/machine.h, by Nystrom's method.
 *
 * The landmarks are a bounded sample, chosen by a hash. With L L^T their kernel matrix,
 * every sample becomes the row L^-1 k(landmarks, x), and learn/multi_ridge.h fits the rows. While
 * all samples are landmarks this is exact kernel ridge regression. */
#pragma once

#include "tasks/scene/light/machine.h"
#include "train/job.h"

/* The tables are this rank's samples x heads. */
typedef struct {
    int heads;
    const SceneFeatures *const *features;
    const Outline *outlines;
    const float *targets, *weights;
    const double *penalties; /* heads */
    bool sided;
} MachineProblem;

/* Also fills `scores`, samples x heads, each from a fit that did not see the sample's fold. The
 * job's arena owns the machine. Collective. */
bool machine_train(Job *job, const MachineProblem *problem, SceneMachine *machine, double *scores,
                   Error *error);
