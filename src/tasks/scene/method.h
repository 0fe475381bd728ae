/* How a method plugs into `scale` or `stage`: a row in the table of its task.c. `scale` reads the
 * depth and the kind of an estimate, and `stage` its classes. */
#pragma once

#include "tasks/scene/classes.h"
#include "tasks/task.h"

/* A photograph needs no more pixels than this, and may have any number. */
enum { SCENE_LEAST_PIXELS = 224 * 224 };
/* Mean depths lie from 10^-MOST_LEVEL to 10^MOST_LEVEL metres. */
enum { MOST_LEVEL = 9 };

typedef struct {
    double level, sigma;   /* log10 of the mean depth in metres; 68% of truths lie within sigma */
    double natural;        /* the probability that the kind is natural */
    const double *classes; /* a probability for each class */
    bool follows_lens;     /* the level goes with the focal length, beyond any training range */
    double focal;          /* in pixels, if the method estimated it; else 0 */
} SceneEstimate;

static inline SceneKind likelier_kind(double natural) {
    return natural > 0.5 ? KIND_NATURAL : KIND_MAN_MADE;
}

/* The arena owns the state, which threads may share, and the classes. */
typedef bool SceneLoader(Section model, Arena *arena, const void **state, ClassNames *classes,
                         Error *error);

typedef SceneEstimate SceneEstimator(const void *state, const Query *query, Arena *arena);

/* A table ends with a zeroed SceneMethod. */
typedef struct {
    const char *name;
    SceneLoader *load;
    SceneEstimator *estimate;
} SceneMethod;

typedef struct {
    const SceneMethod *method;
    const void *state;
    ClassNames classes;
} ScenePredictor;

/* By the method that the model names. */
bool scene_predictor_load(const SceneMethod *methods, Section model, Arena *arena,
                          ScenePredictor *predictor, Error *error);

static inline SceneEstimate scene_predict(const ScenePredictor *predictor, const Query *query,
                                          Arena *arena) {
    return predictor->method->estimate(predictor->state, query, arena);
}
