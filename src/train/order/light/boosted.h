/* Training the default: trees on pairs, a fold at a time, then the structured stage on the scores
 * that each sample got from the trees that did not see it. */
#pragma once

#include "train/order/labels.h"
#include "train/order/trainer.h"

typedef struct {
    const EdgeTraining *edges; /* NULL: from given masks alone */
    uint64_t edges_hash;
    Truth truth;
    bool structured;
    double c; /* of the structured stage; 0 to choose it */
} BoostedSettings;

/* As order_train, for either kind of truth. Also gives the accuracy on the held-out set's own
 * masks, or NaN. */
bool boosted_train(Job *job, const BoostedSettings *settings, Section section,
                   OrderTraining *by_fold, double *accuracy, Error *error);
