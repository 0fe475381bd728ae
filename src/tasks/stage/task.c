#include "tasks/stage/task.h"

#include "model/softmax.h"
#include "tasks/scene/light/estimator.h"
#include "tasks/stage/neural/probe.h"
#include "tasks/stage/published/classifiers.h"
#include "tasks/stage/score.h"

static const SceneMethod METHODS[] = {
    {"fisher", fisher_load, fisher_estimate},
    {"neural", stage_neural_load, stage_neural_estimate},
    {"svm", stage_svm_load, stage_svm_estimate},
    {"knn", stage_knn_load, stage_knn_estimate},
    {0},
};

typedef struct {
    const char *label, *commonest;
    ScenePredictor scene;
} StagePredictor;

static bool load(Section model, Arena *arena, const void **result, Error *error) {
    StagePredictor *predictor = NEW_ZERO(arena, StagePredictor, 1);
    *result = predictor;
    return json_fields(model.json, error, "{s:s, s:s}", "label", &predictor->label, "commonest",
                       &predictor->commonest) &&
           scene_predictor_load(METHODS, model, arena, &predictor->scene, error) &&
           (predictor->scene.classes.count > 0 || fail(error, "the model has no classes"));
}

static bool predict(const void *opaque, const Query *query, Arena *arena, Prediction *prediction,
                    Error *error) {
    const StagePredictor *predictor = opaque;
    ClassNames classes = predictor->scene.classes;
    const double *chances = scene_predict(&predictor->scene, query, arena).classes;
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
