/* Training `boosted`: a ranker, with the light detector. */
#pragma once

#include "tasks/order/orderer.h"
#include "train/edges/embed.h"
#include "train/trainer.h"

extern const Recipe BOOSTED_RECIPE;

/* The job's arena owns it. */
typedef struct {
    /* For a pass over training photographs: by_fold[origin.fold] has trees that never saw that
     * fold. See EdgeTraining. */
    const Orderer *by_fold[FOLDS + 1];
} OrderTraining;

/* For another task's model. Learns which segment hides which (TRUTH_OCCLUSION in order/labels.h)
 * from the samples that say, and fails if none does. Fills `section` for orderer_load, without the
 * detector. Collective. */
bool order_train(Job *job, const EdgeTraining *edges, Section section, OrderTraining *by_fold,
                 Error *error);
