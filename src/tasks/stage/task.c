#include "tasks/stage/task.h"

#include "model/linear.h"
#include "model/neighbours.h"
#include "model/softmax.h"
#include "tasks/scene/light/estimator.h"
#include "tasks/scene/published/signature.h"
#include "tasks/stage/score.h"

#include <string.h>

typedef struct {
    const char *label, *commonest;
    ClassNames classes;
    const SceneEstimator *estimator; /* NULL for `svm` and `knn`, which have the rest */
    Signature signature;
    double sharpness; /* turns scores into log probabilities */
    Linear svm;       /* zeroed for `knn` */
    Neighbours examples;
} StagePredictor;

static bool load_classifier(Section model, const char *method, Arena *arena,
                            StagePredictor *predictor, Error *error) {
    bool is_svm = strcmp(method, "svm") == 0;
    if (!is_svm && strcmp(method, "knn") != 0)
        return fail(error, "unknown method \"%s\"", method);
    Section section;
    if (!classes_load(model, arena, &predictor->classes, error) ||
        !signature_load(model, arena, &predictor->signature, error) ||
        !section_find(model, "classifier", &section, error) ||
        !json_fields(section.json, error, "{s:F}", "sharpness", &predictor->sharpness))
        return false;
    int dims = predictor->signature.projection.components, classes = predictor->classes.count;
    return is_svm ? linear_load(section, dims, classes, &predictor->svm, error)
                  : neighbours_load(section, dims, classes, &predictor->examples, error);
}

static bool load(Section model, Arena *arena, const void **result, Error *error) {
    StagePredictor *predictor = NEW_ZERO(arena, StagePredictor, 1);
    *result = predictor;
    const char *method;
    if (!json_fields(model.json, error, "{s:s, s:s, s:s}", "method", &method, "label",
                     &predictor->label, "commonest", &predictor->commonest))
        return false;
    if (strcmp(method, "fisher") == 0) {
        Section section;
        if (!section_find(model, "scene", &section, error) ||
            !scene_estimator_load(section, arena, &predictor->estimator, error))
            return false;
        predictor->classes = scene_estimator_classes(predictor->estimator);
    } else if (!load_classifier(model, method, arena, predictor, error)) {
        return false;
    }
    return predictor->classes.count > 0 || fail(error, "the model has no classes");
}

static void find_chances(const StagePredictor *predictor, Image photo, Arena *arena,
                         double *chances) {
    int classes = predictor->classes.count;
    if (predictor->estimator) {
        SceneEstimate estimate = scene_estimate(predictor->estimator, photo, arena);
        for (int c = 0; c < classes; c++)
            chances[c] = estimate.classes[c];
        return;
    }
    const float *features = signature_reduced(&predictor->signature, photo, arena);
    double scores[MOST_CLASSES];
    if (predictor->svm.outputs) {
        float margins[MOST_CLASSES];
        linear_predict(&predictor->svm, features, 1, margins);
        for (int c = 0; c < classes; c++)
            scores[c] = margins[c];
    } else {
        uint8_t labels[MOST_NEIGHBOURS];
        vote_scores(labels, neighbours_nearest(&predictor->examples, features, NULL, labels),
                    classes, scores);
    }
    choice_probabilities(scores, &predictor->sharpness, classes, 1, chances);
}

static bool predict(const void *opaque, const Query *query, Arena *arena, Prediction *prediction,
                    Error *error) {
    const StagePredictor *predictor = opaque;
    ClassNames classes = predictor->classes;
    double chances[MOST_CLASSES] = {0};
    find_chances(predictor, query->photo, arena, chances);
    json_t *scores = json_keep(arena, json_object());
    for (int c = 0; c < classes.count; c++) {
        if (!isfinite(chances[c]))
            return fail(error, "the model gives no finite answer");
        json_object_set_new(scores, classes.names[c], json_real(chances[c]));
    }
    const char *best = classes.names[highest_score(chances, classes.count)];
    *prediction = (Prediction){
        .json = json_keep(arena, json_pack("{s:s, s:O}", "stage", best, "scores", scores))};
    return true;
}

static bool baseline(const void *opaque, const Query *query, Arena *arena, Prediction *prediction,
                     Error *error) {
    (void)query, (void)error;
    const StagePredictor *predictor = opaque;
    *prediction = (Prediction){0};
    if (predictor)
        prediction->json = json_keep(arena, json_pack("{s:s}", "stage", predictor->commonest));
    return true;
}

static const char *truth_field(const StagePredictor *predictor, const ScoreSettings *settings) {
    if (settings->label)
        return settings->label;
    return predictor ? predictor->label : "stage";
}

static bool has_truth(const void *predictor, const Sample *sample, const ScoreSettings *settings) {
    return sample_has_class(sample, truth_field(predictor, settings));
}

static bool score(const void *predictor, const Sample *sample, const Prediction *prediction,
                  const ScoreSettings *settings, Tally *tally, Error *error) {
    const char *truth = sample_class(sample, truth_field(predictor, settings), tally->arena);
    return stage_score(truth, prediction->json, tally, error);
}

static const Output OUTPUTS[] = {
    {"json", "json", OUTPUT_BY_DEFAULT, encode_json, decode_json, NULL}, {0}};

const Task STAGE_TASK = {
    .name = "stage",
    .summary = "the scene's coarse geometry",
    .load = load,
    .least_pixels = SCENE_LEAST_PIXELS,
    .predict = predict,
    .outputs = OUTPUTS,
    .has_truth = has_truth,
    .score = score,
    .figures = stage_figures,
    .baseline_name = "the commonest class",
    .baseline = baseline,
    .rankings = {{"log_loss", true}, {"accuracy", false}},
    .plots = stage_plots,
};
