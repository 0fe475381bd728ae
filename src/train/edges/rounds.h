/* Training the trees of each round of merging, on the regions that the rounds before it leave. */
#pragma once

#include "tasks/edges/merger.h"
#include "train/edges/examples.h"

/* How a method finds a training photograph's fragments. The rest is as in a Pass. */
typedef struct {
    Fragments (*find)(const void *context, const MaskedPhoto *masked, Origin origin, Arena *arena);
    const void *context;
    uint64_t fingerprint;
    bool uses_fold;
} FragmentSource;

/* The job's arena owns the forests. Collective. */
bool rounds_train(Job *job, FragmentSource source, const CueSet *cues, Merger *merger,
                  Error *error);
