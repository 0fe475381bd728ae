/* Training the default ordering, also within another task's job. */
#pragma once

#include "tasks/order/orderer.h"
#include "train/edges/trainer.h"
#include "train/trainer.h"

extern const Trainer ORDER_TRAINER;

/* The job's arena owns it. */
typedef struct {
    /* For a pass over training photographs: by_fold[origin.fold] has trees that never saw that
     * fold. See EdgeTraining. */
    const Orderer *by_fold[FOLDS + 1];
} OrderTraining;

/* Learns which segment hides which (TRUTH_OCCLUSION in order/labels.h) from the samples that say,
 * and fails if none does. With `edges`, whose section has the hash `edges_hash`, it also learns
 * from automatic segments. Fills `section` for orderer_load, without the detector. `edges` and
 * `training` may be NULL. Collective. */
bool order_train(Job *job, const EdgeTraining *edges, uint64_t edges_hash, Section section,
                 OrderTraining *training, Error *error);
