#include "tasks/scale/task.h"

#include "base/numeric.h"
#include "tasks/camera.h"
#include "tasks/scale/neural/probes.h"
#include "tasks/scale/published/mixture.h"
#include "tasks/scale/score.h"
#include "tasks/scene/light/estimator.h"

static const SceneMethod METHODS[] = {
    {"fisher", fisher_load, fisher_estimate},
    {"neural", scale_neural_load, scale_neural_estimate},
    {"mixture", mixture_method_load, mixture_method_estimate},
    {0},
};

typedef struct {
    double field_of_view;
    double usual_level, least_level, most_level; /* of the training samples */
    ScenePredictor scene;
} ScalePredictor;

static bool load(Section model, Arena *arena, const void **result, Error *error) {
    ScalePredictor *predictor = NEW_ZERO(arena, ScalePredictor, 1);
    *result = predictor;
    if (!json_fields(model.json, error, "{s:{s:F, s:F, s:F}}", "log10_depth", "mean",
                     &predictor->usual_level, "least", &predictor->least_level, "most",
                     &predictor->most_level) ||
        !camera_load_default(model, &predictor->field_of_view, error))
        return false;
    if (MAX(fabs(predictor->usual_level),
            MAX(fabs(predictor->least_level), fabs(predictor->most_level))) > MOST_LEVEL)
        return fail(error, "`log10_depth` is out of range");
    return scene_predictor_load(METHODS, model, arena, &predictor->scene, error);
}

/* Scale selection: an object at the mean depth, and at one sigma beyond it and before it. */
static void add_object(const ScalePredictor *predictor, const Query *query, SceneEstimate scene,
                       json_t *answer) {
    Camera camera =
        camera_resolve(query->camera, query->width, query->height, predictor->field_of_view);
    if (scene.focal)
        camera = (Camera){scene.focal, scene.focal, camera.cx, camera.cy, FOCAL_ESTIMATED};
    double pixels = sqrt(camera.fx * camera.fy) * query->object_size / pow(10, scene.level);
    json_object_set_new(answer, "object",
                        json_pack("{s:f, s:f, s:[f, f]}", "metres", query->object_size, "pixels",
                                  pixels, "range", pixels / pow(10, scene.sigma),
                                  pixels * pow(10, scene.sigma)));
    json_object_set_new(answer, "camera", camera_json(camera));
}

static bool predict(const void *opaque, const Query *query, Arena *arena, Prediction *prediction,
                    Error *error) {
    const ScalePredictor *predictor = opaque;
    SceneEstimate estimate = scene_predict(&predictor->scene, query, arena);
    if (!isfinite(estimate.level + estimate.sigma + estimate.natural))
        return fail(error, "the model gives no finite answer");
    /* A linear regression runs wild on a photograph unlike any that it has seen. */
    estimate.level = estimate.follows_lens
                         ? CLAMP(estimate.level, -MOST_LEVEL, MOST_LEVEL)
                         : CLAMP(estimate.level, predictor->least_level, predictor->most_level);
    estimate.sigma = MIN(estimate.sigma, MOST_LEVEL);
    json_t *answer = json_keep(
        arena, json_pack("{s:f, s:f, s:s, s:f}", "mean_depth", pow(10, estimate.level), "sigma",
                         estimate.sigma, "kind", scene_kind_name(likelier_kind(estimate.natural)),
                         "natural", estimate.natural));
    if (query->object_size > 0)
        add_object(predictor, query, estimate, answer);
    *prediction = (Prediction){.json = answer};
    return true;
}

static bool baseline(const void *opaque, const Query *query, Arena *arena, Prediction *prediction,
                     Error *error) {
    (void)query, (void)error;
    const ScalePredictor *predictor = opaque;
    *prediction = (Prediction){0};
    if (predictor)
        prediction->json =
            json_keep(arena, json_pack("{s:f}", "mean_depth", pow(10, predictor->usual_level)));
    return true;
}

static bool has_truth(const void *predictor, const Sample *sample, const ScoreSettings *settings) {
    (void)predictor, (void)settings;
    return !isnan(sample->notes.mean_depth) || sample_has(sample, PART_DEPTH);
}

static const Output OUTPUTS[] = {
    {"json", "json", OUTPUT_BY_DEFAULT, encode_json, decode_json, NULL}, {0}};

const Task SCALE_TASK = {
    .name = "scale",
    .summary = "the scene's mean depth; man-made or natural",
    .load = load,
    .least_pixels = SCENE_LEAST_PIXELS,
    .takes_camera = true,
    .map_use = MAP_FOR_MEAN,
    .predict = predict,
    .outputs = OUTPUTS,
    .has_truth = has_truth,
    .score = scale_score,
    .figures = scale_figures,
    .baseline_name = "the training set's mean",
    .baseline = baseline,
    .rankings = {{"log10", true}},
    .plots = scale_plots,
};
