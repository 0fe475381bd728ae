/* Training a boundary detector, also within another task's job. */
#pragma once

#include "tasks/edges/detector.h"
#include "train/trainer.h"

extern const Trainer EDGES_TRAINER;

/* The job's arena owns it. */
typedef struct {
    /* For a pass over training photographs: by_fold[origin.fold] does not answer from memory, so
     * its segments are about as faulty as those of new photographs (see find_contours_upside_down).
     * Such a pass sets uses_fold, and mixes `fingerprint` into its own. */
    const EdgeDetector *by_fold[FOLDS + 1];
    uint64_t fingerprint;
} EdgeTraining;

/* Trains the default detector on the samples that have a mask, and passes over the others; it
 * fails if none has. Fills `section` for edge_detector_load. Collective. */
bool edges_train(Job *job, Section section, EdgeTraining *training, Error *error);

/* For --edges MODEL: copies the detector of an `edges` model, or of a model that holds one in a
 * section named "edges", into `section`. It may have seen these photographs. Collective. */
bool edges_reuse(Job *job, const char *path, Section section, EdgeTraining *training, Error *error);
