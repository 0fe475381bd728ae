#include "tasks/stage/published/classifiers.h"

#include "model/linear.h"
#include "model/neighbours.h"
#include "model/softmax.h"
#include "tasks/scene/published/signature.h"

typedef struct {
    Signature signature;
    int classes;
    double sharpness; /* turns scores into log probabilities */
    union {
        Linear svm;
        Neighbours neighbours;
    };
} Classifier;

/* All but the union, which is in `own`. */
static Classifier *load_common(Section model, Arena *arena, ClassNames *classes, Section *own,
                               Error *error) {
    Classifier *classifier = NEW_ZERO(arena, Classifier, 1);
    if (!classes_load(model, arena, classes, error) ||
        !signature_load(model, arena, &classifier->signature, error) ||
        !section_find(model, "classifier", own, error) ||
        !json_fields(own->json, error, "{s:F}", "sharpness", &classifier->sharpness))
        return NULL;
    classifier->classes = classes->count;
    return classifier;
}

static SceneEstimate from_scores(const Classifier *classifier, const double *scores, Arena *arena) {
    double *chances = NEW(arena, double, classifier->classes);
    choice_probabilities(scores, &classifier->sharpness, classifier->classes, 1, chances);
    return (SceneEstimate){.classes = chances};
}

bool stage_svm_load(Section model, Arena *arena, const void **state, ClassNames *classes,
                    Error *error) {
    Section own;
    Classifier *classifier = load_common(model, arena, classes, &own, error);
    *state = classifier;
    return classifier && linear_load(own, classifier->signature.projection.components,
                                     classes->count, &classifier->svm, error);
}

SceneEstimate stage_svm_estimate(const void *state, const Query *query, Arena *arena) {
    const Classifier *classifier = state;
    const float *features = signature_reduced(&classifier->signature, query->photo, arena);
    double scores[MOST_CLASSES];
    float margins[MOST_CLASSES];
    linear_predict(&classifier->svm, features, 1, margins);
    for (int c = 0; c < classifier->classes; c++)
        scores[c] = margins[c];
    return from_scores(classifier, scores, arena);
}

bool stage_knn_load(Section model, Arena *arena, const void **state, ClassNames *classes,
                    Error *error) {
    Section own;
    Classifier *classifier = load_common(model, arena, classes, &own, error);
    *state = classifier;
    return classifier && neighbours_load(own, classifier->signature.projection.components,
                                         classes->count, &classifier->neighbours, error);
}

SceneEstimate stage_knn_estimate(const void *state, const Query *query, Arena *arena) {
    const Classifier *classifier = state;
    const float *features = signature_reduced(&classifier->signature, query->photo, arena);
    double scores[MOST_CLASSES];
    uint8_t labels[MOST_NEIGHBOURS];
    int found = neighbours_nearest(&classifier->neighbours, features, NULL, labels);
    vote_scores(labels, found, classifier->classes, scores);
    return from_scores(classifier, scores, arena);
}
