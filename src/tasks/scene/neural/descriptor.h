/* What `scale` and `stage` read from a photograph's pass. */
#pragma once

#include "tasks/depth/neural/maps.h"

int scene_descriptor_dims(const NeuralModel *model);

/* At each of the later taps: the class token, and the patches' mean and three of their lowest
 * cosine terms, which a mirror leaves as they are. */
float *scene_descriptor(const NeuralPass *pass, Arena *arena);

/* The depth map as a whole, less its sky. */
typedef struct {
    double level; /* log10 of its geometric mean, in metres */
    double sigma; /* the geometric mean of its sigma */
    double focal; /* in pixels, if it was estimated; else 0 */
} MapSummary;

MapSummary map_summary(NeuralPass *pass, const Query *query);
