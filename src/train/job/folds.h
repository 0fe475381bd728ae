/* Dealing the samples into folds, so that nothing is both fitted and held out. */
#pragma once

#include "data/dataset.h"
#include "train/job.h"

typedef struct {
    uint64_t photo; /* a hash of its pixels */
    uint64_t scene; /* a seeded hash of its name; a sample without one is a scene by itself */
    const char *key;
    const Source *source;
} FoldItem;

/* Sets the fold of each of this rank's samples that is not in FOLD_VALIDATE. A scene has one fold,
 * and so have scenes that share a photograph. A lone scene is cut into runs of neighbouring frames.
 * Also sets Job.scenes. Fails if a photograph to validate on is also one to train on. Collective.
 */
bool folds_deal(const Job *job, const FoldItem *items, Origin *origins, uint64_t *scenes,
                Arena *scratch, Error *error);
