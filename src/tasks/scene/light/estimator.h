/* The default estimator of `scale` and `stage`: one descriptor of the whole photograph gives its
 * mean depth, its kind and its class, each of which helps the others. train/scene/light/estimator.h
 * trains it. */
#pragma once

#include "tasks/scene/classes.h"

/* A photograph needs no more pixels than this, and may have any number. */
enum { SCENE_LEAST_PIXELS = 224 * 224 };
/* Mean depths lie from 10^-MOST_LEVEL to 10^MOST_LEVEL metres. */
enum { MOST_LEVEL = 9 };

typedef struct {
    double level, sigma;  /* log10 of the mean depth in metres; 68% of truths lie within sigma */
    double natural;       /* the probability that the kind is natural */
    const float *classes; /* a probability for each class */
} SceneEstimate;

static inline SceneKind likelier_kind(double natural) {
    return natural > 0.5 ? KIND_NATURAL : KIND_MAN_MADE;
}

typedef struct SceneEstimator SceneEstimator;

/* The arena owns the estimator, which threads may share. */
bool scene_estimator_load(Section section, Arena *arena, const SceneEstimator **estimator,
                          Error *error);
ClassNames scene_estimator_classes(const SceneEstimator *estimator);
SceneEstimate scene_estimate(const SceneEstimator *estimator, Image photo, Arena *arena);
