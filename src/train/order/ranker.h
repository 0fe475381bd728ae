/* Training a ranker: trees on pairs, a fold at a time, then the structured stage on the scores
 * that each sample got from the trees that did not see it. */
#pragma once

#include "train/edges/embed.h"
#include "train/order/labels.h"

typedef struct {
    Perceiver *perceive;
    const void *state;
    CueTable shape;
    uint64_t fingerprint;
    int tokens; /* for training samples with a depth map, as in a Query */
} Perception;

typedef struct {
    const char *method;
    EdgeTraining edges; /* zeroed: from given masks alone */
    Truth truth;
    bool structured;
    double c;              /* of the structured stage; 0 to choose it */
    Perception perception; /* zeroed: no network */
    double detail;         /* as automatic_mask takes it */
} RankerSettings;

/* Fills `section` for orderer_load, and gives the accuracy on the held-out set's own masks, or NaN.
 * `by_fold` is NULL, or gets FOLDS + 1 orderers, each with trees that never saw that fold.
 * Collective. */
bool ranker_train(Job *job, const RankerSettings *settings, Section section,
                  const Orderer **by_fold, double *accuracy, Error *error);
