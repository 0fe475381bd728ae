/* From one COCO image's annotations to our truth.
 *
 * Each instance is a segment, numbered from 1. What is unlabelled, or a crowd that is not kept, is
 * void, 0. Where masks overlap, the instance that InstaOrder says hides the other keeps the pixels,
 * else the smaller. */
#pragma once

#include "datasets/coco_index.h"
#include "image/image.h"

/* What became of an annotation. */
typedef enum { COCO_KEPT, COCO_CROWD, COCO_NO_MASK, COCO_COVERED, COCO_OUTCOMES } CocoOutcome;

typedef struct {
    LabelMap mask;
    json_t *notes;
    size_t outcomes[COCO_OUTCOMES];
} CocoTruth;

bool coco_truth(const CocoIndex *index, size_t image, bool keep_crowds, Arena *arena,
                CocoTruth *truth, Error *error);
