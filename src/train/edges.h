/* Training a boundary detector, also within another task's job. */
#pragma once

#include "tasks/edges/detector.h"
#include "train/trainer.h"

extern const Trainer EDGES_TRAINER;

/* The job's arena owns it. */
typedef struct {
    /* For a pass over training photographs: by_fold[origin.fold] merges regions with trees that
     * never saw that fold, so its segments are as faulty as those of new photographs. Such a pass
     * sets uses_fold, and puts section_hash of the detector's section in its fingerprint. */
    const EdgeDetector *by_fold[FOLDS + 1];
} EdgeTraining;

/* Trains the default detector on the samples that have a mask, and passes over the others; it
 * fails if none has. Fills `section` for edge_detector_load. `training` may be NULL, which saves
 * the extra fits. Collective. */
bool edges_train(Job *job, Section section, EdgeTraining *training, Error *error);

/* For --edges MODEL: copies the detector of an `edges` model, or of a model that holds one in a
 * section named "edges", into `section`. Every by_fold is then that detector. Collective. */
bool edges_reuse(Job *job, const char *path, Section section, EdgeTraining *training, Error *error);
