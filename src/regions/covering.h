/* The covering of true segments by guessed ones (Arbelaez, Maire, Fowlkes and Malik, 2011). */
#pragma once

#include "image/image.h"

/* Each true segment's best intersection over union with a guessed one, weighted by its area. Pixels
 * whose truth is `void_id` are left out; NaN when all are. The maps have one size and any ids. */
double segment_covering(LabelMap truth, int32_t void_id, LabelMap guess, Arena *scratch);

/* The true id that most pixels of a region have, which may be void, and how many have it. */
typedef struct {
    int32_t id;
    float pixels;
} Majority;

/* For each of the `count` regions, whose ids run from 0. */
Majority *region_majorities(LabelMap truth, LabelMap regions, int count, Arena *arena);
