/* Samples as the trainers of `edges` see them: photographs with masks, and labelled borders. */
#pragma once

#include "regions/covering.h"
#include "tasks/edges/method.h"
#include "train/job.h"

/* At the working size. Without a mask, truth.ids is NULL and nothing is decoded. */
typedef struct {
    Image photo;
    LabelMap truth;
    Query query; /* as prediction makes it */
} MaskedPhoto;

bool masked_photo_read(const Sample *sample, Arena *arena, MaskedPhoto *masked, Error *error);

/* Whether a boundary parts two regions, and how much the example counts: more for a long border
 * between pure regions, less at void. An id of NO_VOID stands for void. */
typedef struct {
    float target, weight;
} BorderLabel;

BorderLabel border_label(const Majority sides[2], const float areas[2], float length);

/* region_majorities, with NO_VOID for the void id. */
Majority *true_majorities(const Sample *sample, LabelMap truth, Regions regions, Arena *arena);

typedef struct {
    const BorderLabel *labels;
    const float *features; /* count x dims */
    int count, dims;
} LabelledBorders;

/* At most `most` of the borders, the heavier the likelier, weighted so as to stand for all.
 * `storage` has room for most x (dims + 2) values, and starts with the block's features. */
RowBlock borders_draw(LabelledBorders borders, Origin origin, size_t most, float *storage);

/* For Recipe.can_use. */
bool has_mask(const void *settings, const Sample *sample);
