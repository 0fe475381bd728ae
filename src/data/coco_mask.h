/* COCO's three forms of mask: polygons, and run lengths as a list or as text. */
#pragma once

#include "data/json.h"
#include "image/resize.h"

/* Pixels start to end - 1, counted down each column in turn. */
typedef struct {
    uint32_t start, end;
} Run;

typedef LIST(Run) Runs;

/* The pixels that pycocotools gives. No `segmentation` is an empty mask. The runs of different
 * polygons may overlap. */
bool coco_mask_runs(const json_t *segmentation, Size size, Arena *arena, Runs *runs, Error *error);
