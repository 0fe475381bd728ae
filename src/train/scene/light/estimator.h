/* Training the method `fisher` of `scale` and `stage`, also within another task's job. */
#pragma once

#include "tasks/scene/method.h"
#include "train/scene/truth.h"

/* The job's arena owns it. */
typedef struct {
    /* For each of this rank's samples, from a regression that did not see its fold. The vocabulary
     * and the calibration saw all. */
    const SceneEstimate *out_of_fold;
    SceneTruths truths;
    /* Out of fold, the share of classes that are right. Zero when no sample has a class. */
    double accuracy, accuracy_without_depth, accuracy_of_depth_alone;
} SceneTraining;

/* Learns from whichever of mean depth, `kind` and the field `label` (as "stage", or NULL) each
 * sample has; one with none of them still gets its estimate. What no sample has comes out constant.
 * Makes two passes over the samples, and fills `section`, the "scene" of fisher_load. Collective.
 */
bool scene_train(Job *job, const char *label, Section section, SceneTraining *training,
                 Error *error);

/* The same, but it stops early when there is only one class. */
bool scene_train_classifier(Job *job, const char *label, Section section, SceneTraining *training,
                            Error *error);
