/* Training the default estimator of `scale` and `stage`, also within another task's job. */
#pragma once

#include "tasks/scene/estimator.h"
#include "train/job.h"

/* The job's arena owns it. */
typedef struct {
    ClassNames classes;
    /* For each of this rank's samples, from a fit that did not see its fold. */
    const SceneEstimate *out_of_fold;
} SceneTraining;

/* Learns from whichever of mean depth, `kind` and the field `label` (as "stage") each sample has;
 * one with none of them still gets its estimate. What no sample has comes out constant. Makes one
 * pass over the samples, and fills `section` for scene_estimator_load. Collective. */
bool scene_train(Job *job, const char *label, Section section, SceneTraining *training,
                 Error *error);
