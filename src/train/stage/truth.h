/* What every method of `stage` does with the truth. */
#pragma once

#include "base/option.h"
#include "train/scene/truth.h"

typedef struct {
    const char *label;
} StageSettings;

#define STAGE_DEFAULTS                                                                             \
    { .label = "stage" }
extern const Option STAGE_OPTIONS[];

/* For Recipe.can_use, with settings that begin with StageSettings. */
bool stage_can_use(const void *settings, const Sample *sample);

/* Keeps the label and its commonest class. Collective. */
void stage_save_label(Job *job, const char *label, const SceneTruths *truths, Section model);

/* Sets the job's score. `scores` is this rank's samples x classes. A class that training never saw
 * is a miss. Collective. */
void stage_score_held_out(Job *job, const SceneTruths *truths, const double *scores);
