/* What each head of the joint method should answer for a training sample. */
#pragma once

#include "learn/rows.h"
#include "tasks/depth/light/evidence.h"
#include "train/depth/light/truth.h"

typedef struct {
    Origin origin;
    const Cues *cues;
    const ViewTruth *truth;
    Evidence *evidence; /* NULL unless the trees learn from it */
} TrainingView;

typedef struct {
    size_t count;
    const TrainingView *items;
    FoldSet unseen[MEMBERS]; /* by each member */
    uint64_t seed;
} ViewSet;

/* Writes a target for each of `cells`, NaN where there is none, and returns their weight. With a
 * weight of 0 it writes nothing. The coarse heads need no evidence and no scratch. */
float head_targets(Head head, const TrainingView *view, const uint16_t *cells, size_t count,
                   float *targets, Arena *scratch);
