/* What `scale` and `stage` read from a photograph's pass. */
#pragma once

#include "tasks/scene/neural/layout.h"

int scene_descriptor_dims(const NeuralModel *model, bool with_layout);

/* At each of the later taps: the class token, and the patches' mean and three of their lowest
 * cosine terms, which a mirror leaves as they are. The layout follows those. */
float *scene_descriptor(NeuralPass *pass, bool with_layout, Arena *arena);

/* The depth map as a whole, less its sky. */
typedef struct {
    double level; /* log10 of its geometric mean, in metres */
    double sigma; /* the geometric mean of its sigma */
    double focal; /* in pixels, if it was estimated; else 0 */
} MapSummary;

MapSummary map_summary(NeuralPass *pass, const Query *query);
