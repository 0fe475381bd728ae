/* Fine-tuning, which all tasks' `neural` methods share: the options, and the job from records to a
 * model's "encoder" and "heads". */
#pragma once

#include "train/trainer.h"

/* A zero is a default that suits the data. A method's settings begin with these. */
typedef struct {
    const char *init, *teacher;
    int steps, batch, tokens;
    double rate;
    bool frozen, keeps_adapters;
} NeuralSettings;

extern const Option NEURAL_OPTIONS[];

/* The heads that learn, from the samples that have their truth. */
typedef enum {
    LEARNS_DEPTH = 1,
    LEARNS_CONTOURS = 2,
    /* With LEARNS_DEPTH: samples without its truth are labelled by the starting model, so that the
     * head follows the adapters as they move. */
    KEEPS_DEPTH = 4,
} Objectives;

/* Fills the root of `model`. With `frozen`, it copies the starting model's instead. Collective. */
bool neural_fit(Job *job, const NeuralSettings *settings, Objectives objectives, Section model,
                Error *error);
