/* A record as the network sees it in one step: a crop of the photograph, with the truth to match.
 */
#pragma once

#include "base/random.h"
#include "train/neural/record.h"

typedef struct {
    const NeuralRecord *record;
    Image photo;
    Size grid;
    Plane log_depth, sky; /* in the cells of the depth maps; NaN where unknown */
    BytePlane ids;        /* in the heads' pixels; NULL without segments */
    float log_focal;      /* of the crop, or NaN */
    bool has_map_depths;  /* and not only points */
} TrainingView;

/* The whole photograph, as prediction sees it, with no depths that a model gave. */
TrainingView view_whole(const NeuralRecord *record, int tokens, Arena *arena);

/* Cropped or widened, mirrored and recoloured at random, and now and then grey or noisy. A sample
 * with points and a model's map shows one or the other. */
TrainingView view_draw(const NeuralRecord *record, int tokens, Random *random, Arena *arena);
