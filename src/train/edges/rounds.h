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

/* Each sample's first mosaic and its truth. */
typedef struct {
    const Record *records;
    size_t samples; /* on all ranks, among which a round's rows are shared */
} Mosaics;

/* The records of a Mosaics, in `bulk`. All three calls are collective. */
bool rounds_extract(Job *job, FragmentSource source, Arena *bulk, const Record **records,
                    Error *error);

/* The job's arena owns the forests. */
bool rounds_train(Job *job, Mosaics mosaics, const CueSet *cues, Merger *merger, Error *error);

/* A labelled sample of the arcs that round `index` judges, described by any cues, in `bulk`. */
bool round_rows(Job *job, Mosaics mosaics, const Merger *merger, int index, const CueSet *cues,
                Arena *bulk, Rows *rows, Error *error);
