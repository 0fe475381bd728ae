/* The conditional logit (McFadden, 1974): each choice has features, and a probability in proportion
 * to exp(features . weights). With one feature, a classifier's score, it finds the temperature that
 * turns scores into probabilities. Newton's method minimises
 *
 *     sum_samples cross-entropy + penalty |weights - prior|^2 / 2.
 *
 * An iteration sums dims^2 terms for each sample, so it suits up to a hundred features. */
#pragma once

#include "learn/team.h"
#include "model/softmax.h"

typedef struct {
    size_t samples; /* of this rank */
    int choices, dims;
    double penalty;
    /* Writes a sample's features, choices x dims, and the true probability of each choice. Both
     * start at zero, where a sample that is not to count leaves them. Runs on many threads. */
    void (*fill)(const void *context, size_t sample, double *features, double *truth);
    const void *context;
} ChoiceSource;

/* `weights` comes with the prior, which is also the start. The first feature is a score, and its
 * weight keeps a tenth of its prior at least, so that a few unlucky samples cannot turn the scores
 * upside down. Collective. */
bool choice_train(Team *team, const ChoiceSource *source, double *weights, Error *error);
