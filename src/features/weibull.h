/* Weibull features (after Nedovic, Smeulders, Redert and Geusebroek, 2007): in each cell of a grid,
 * the Gaussian x and y derivatives are each fitted by an integrated Weibull distribution,
 *
 *     p(x) = gamma / (2 gamma^(1/gamma) beta Gamma(1/gamma)) exp(-|x / beta|^gamma / gamma).
 *
 * For a given gamma the likeliest beta is (mean |x|^gamma)^(1/gamma), which leaves a search in one
 * dimension. It runs on a histogram of |x| with eight bins to an octave. */
#pragma once

#include "image/image.h"

enum { WEIBULL_SIDE = 256, WEIBULL_DIMS = 64, WEIBULL_MOST_LEVELS = 6 };

typedef struct {
    double beta, gamma;
} Weibull;

/* Magnitudes under 2^-10 count as that, so flat input has a fit. Gamma stays from 0.2 to 4. */
Weibull weibull_fit(const float *values, size_t count);

/* WEIBULL_DIMS values for each level of a pyramid: ln beta and ln gamma, by derivative, then cell
 * row, then cell column. `grey` has any size, and values from 0 to 255. */
void weibull_features(Plane grey, int levels, float *features, Arena *scratch);
