/* From one COCO image's annotations to our truth.
 *
 * Each instance is a segment, numbered from 1. What is unlabelled or a crowd is void, 0. Where
 * masks overlap, the instance that InstaOrder says hides the other keeps the pixels, else the
 * smaller. */
#pragma once

#include "datasets/coco_index.h"
#include "image/image.h"

typedef struct {
    const char *file_name;
    LabelMap mask;
    json_t *notes;
} CocoTruth;

bool coco_truth(const CocoIndex *index, size_t image, Arena *arena, CocoTruth *truth, Error *error);
