/* The boundary detector within a model of another task. */
#pragma once

#include "tasks/edges/detector.h"
#include "train/job.h"

/* The job's arena owns it. It is zeroed when there is no detector. */
typedef struct {
    /* For a pass over training photographs: the network of by_fold[origin.fold] cannot answer from
     * memory (see find_contours_upside_down), though its trees, or a published detector, can. Such
     * a pass sets uses_fold, and mixes `fingerprint` into its own. */
    const EdgeDetector *by_fold[FOLDS + 1];
    uint64_t fingerprint;
} EdgeTraining;

/* Fills the section "edges" as --edges asks. With NULL it trains `cascade` on the samples that have
 * a mask, and fails if none has. With "none" it does nothing. Otherwise it copies the detector of
 * the model at that path, which may have seen these photographs, and with a neural one its network,
 * unless `model` has that already. Collective. */
bool edges_embed(Job *job, const char *choice, Section model, EdgeTraining *training, Error *error);
