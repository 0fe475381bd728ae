/* Torralba and Oliva's estimator: a Gaussian Bayes classifier weighs the two kinds of scene, and
 * each kind's mixture of regressions gives a log depth. */
#pragma once

#include "model/mixture.h"
#include "tasks/scene/method.h"

typedef struct {
    double shares[KIND_COUNT];     /* of the training samples; a kind with none has no mixtures */
    Mixture gaussians[KIND_COUNT]; /* one cluster each */
    Mixture regressions[KIND_COUNT];
} KindMixtures;

/* As in SceneMethod. */
SceneLoader mixture_method_load;
SceneEstimator mixture_method_estimate;

void kind_mixtures_save(const KindMixtures *mixtures, Section section);

/* The probability that the scene is natural. Needs no regressions. */
double kind_mixtures_natural(const KindMixtures *mixtures, const float *features);
SceneEstimate kind_mixtures_estimate(const KindMixtures *mixtures, const float *features);
