/* What each head of the joint method should answer for a training sample. */
#pragma once

#include "learn/rows.h"
#include "tasks/depth/light/evidence.h"
#include "train/depth/light/truth.h"

typedef struct {
    Origin origin;
    const Cues *cues;
    const Truth *truth;
    Evidence *evidence; /* with out-of-fold answers; NULL unless the trees learn from it */
} Example;

typedef struct {
    size_t count;
    const Example *items;
    FoldSet unseen[MEMBERS]; /* by each member */
    uint64_t seed;
} Examples;

/* Writes a target for each of `cells`, NaN where there is none, and returns their weight. With a
 * weight of 0 it writes nothing. The sketch's heads need no evidence and no scratch. */
float lesson_targets(Head head, const Example *example, const uint16_t *cells, size_t count,
                     float *targets, Arena *scratch);
