/* From scores to probabilities. */
#pragma once

#include "base/numeric.h"

/* The first of the highest. */
static inline int highest_score(const double *scores, int count) {
    int best = 0;
    for (int i = 1; i < count; i++)
        best = scores[i] > scores[best] ? i : best;
    return best;
}

/* Replaces each score by its share of the exponentials, and returns the logarithm of their sum. */
static inline double softmax(double *scores, int count) {
    double highest = scores[highest_score(scores, count)], sum = 0;
    for (int i = 0; i < count; i++)
        sum += scores[i] = exp(scores[i] - highest);
    for (int i = 0; i < count; i++)
        scores[i] /= sum;
    return highest + log(sum);
}

/* As learn/choice.h fits it: `features` is choices x dims, and choice c scores its row . weights.
 */
static inline void choice_probabilities(const double *features, const double *weights, int choices,
                                        int dims, double *probabilities) {
    for (int c = 0; c < choices; c++) {
        probabilities[c] = 0;
        for (int j = 0; j < dims; j++)
            probabilities[c] += *features++ * weights[j];
    }
    softmax(probabilities, choices);
}
