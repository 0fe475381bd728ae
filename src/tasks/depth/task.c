#include "base/numeric.h"
#include "image/resize.h"
#include "tasks/camera.h"
#include "tasks/depth/anchors.h"
#include "tasks/depth/conform.h"
#include "tasks/depth/enlarge.h"
#include "tasks/depth/light/joint.h"
#include "tasks/depth/mean.h"
#include "tasks/depth/neural/maps.h"
#include "tasks/depth/outputs.h"
#include "tasks/depth/preview.h"
#include "tasks/depth/published/make3d.h"
#include "tasks/depth/published/mrf.h"
#include "tasks/depth/score.h"

#include <string.h>

static const DepthMethod *const METHODS[] = {
    &JOINT_METHOD,     &MEAN_METHOD,   &GAUSSIAN_METHOD,     &LAPLACIAN_METHOD,
    &POINTWISE_METHOD, &PLANES_METHOD, &NEURAL_DEPTH_METHOD,
};

typedef struct {
    const DepthMethod *method;
    const void *state, *mean;
    double field_of_view;
} Predictor;

static bool load(Section model, Arena *arena, const void **result, Error *error) {
    Predictor *predictor = NEW_ZERO(arena, Predictor, 1);
    const char *name;
    if (!json_fields(model.json, error, "{s:s}", "method", &name))
        return false;
    for (size_t i = 0; i < COUNT_OF(METHODS); i++)
        if (strcmp(METHODS[i]->name, name) == 0)
            predictor->method = METHODS[i];
    if (!predictor->method)
        return fail(error, "this version has no depth method '%s'", name);
    *result = predictor;
    return camera_load_default(model, &predictor->field_of_view, error) &&
           MEAN_METHOD.load(model, arena, &predictor->mean, error) &&
           predictor->method->load(model, arena, &predictor->state, error);
}

static Plane enlarge_sigma(Plane sigma, const Query *query, Arena *arena) {
    const float least = 1e-3f;
    for (size_t i = 0; i < PIXELS(sigma); i++)
        sigma.values[i] = MAX(sigma.values[i], least);
    Plane large = plane_resize(sigma, query->width, query->height, arena);
    if (large.values == sigma.values) /* which may be the shared work's */
        large.values = NEW_COPY(arena, float, sigma.values, PIXELS(sigma));
    return large;
}

static bool predict(const void *opaque, const Query *given, Arena *arena, Prediction *prediction,
                    Error *error) {
    const Predictor *predictor = opaque;
    Query query = *given;
    query.camera =
        camera_resolve(query.camera, query.width, query.height, predictor->field_of_view);
    DepthEstimate estimate = {0};
    if (!predictor->method->estimate(predictor->state, &query, arena, &estimate, error))
        return false;
    if (estimate.focal)
        query.camera = (Camera){estimate.focal, estimate.focal, query.camera.cx, query.camera.cy,
                                FOCAL_ESTIMATED};
    if (query.anchor_count && !anchors_apply(&query, arena, &estimate, error))
        return false;
    DepthExtra *extra = NEW(arena, DepthExtra, 1);
    *extra = (DepthExtra){query.camera, .facets = estimate.facets};
    *prediction = (Prediction){.extra = extra};
    prediction->depth = npy_prediction_new(query.width, query.height, arena, &extra->npy);
    /* The network's pass has left pages to spare in the shared arena. */
    depth_enlarge_into(&estimate, &query, prediction->depth,
                       query.shared ? query.shared->arena : arena);
    extra->extremes = depth_extremes(prediction->depth);
    if (query.wants_uncertainty && estimate.sigma.values)
        prediction->uncertainty = enlarge_sigma(estimate.sigma, &query, arena);
    prediction->json = json_keep(
        arena, json_pack("{s:s, s:i, s:i, s:f, s:o}", "method", predictor->method->name, "width",
                         query.width, "height", query.height, "depth_scale",
                         depth_png_scale(extra->extremes), "camera", camera_json(query.camera)));
    return true;
}

/* What lies outside the picture is one more region, which has no plane. */
static void frame(const Query *query, const Picture *picture, Arena *arena,
                  Prediction *prediction) {
    DepthExtra *extra = NEW_COPY(arena, DepthExtra, prediction->extra, 1);
    extremes_update(&extra->extremes, prediction->depth);
    extra->npy = (Bytes){0};
    extra->camera.cx += picture->left;
    extra->camera.cy += picture->top;
    if (extra->facets.count) {
        LabelMap regions =
            label_map_resize(extra->facets.regions, picture->width, picture->height, arena);
        extra->facets.regions = label_map_framed(picture, regions, extra->facets.count, arena);
    }
    prediction->extra = extra;
    json_object_update_new(prediction->json, json_pack("{s:i, s:i, s:f}", "width", query->width,
                                                       "height", query->height, "depth_scale",
                                                       depth_png_scale(extra->extremes)));
}

static bool baseline(const void *opaque, const Query *query, Arena *arena, Prediction *prediction,
                     Error *error) {
    const Predictor *predictor = opaque;
    Predictor mean = {&MEAN_METHOD, predictor->mean, predictor->mean, predictor->field_of_view};
    return predict(&mean, query, arena, prediction, error);
}

/* Truth and prediction share one scale. */
static bool illustrate(const Sample *sample, const Query *query, const Prediction *prediction,
                       Arena *arena, Image *truth, Image *guess, Error *error) {
    (void)query;
    Plane maps[2] = {prediction->depth};
    bool has_truth = sample_has(sample, PART_DEPTH);
    if (has_truth && !sample_depth(sample, arena, &maps[1], error))
        return false;
    DepthRange range = depth_range(maps, 1 + has_truth, arena);
    *guess = depth_preview(maps[0], range, arena);
    if (has_truth)
        *truth = depth_preview(plane_resize_nearest(maps[1], maps[0].width, maps[0].height, arena),
                               range, arena);
    return true;
}

const Task DEPTH_TASK = {
    .name = "depth",
    .summary = "metres at every pixel; planes; a 3D model",
    .load = load,
    .least_pixels = DEPTH_LEAST_PIXELS,
    .takes_camera = true,
    .map_use = MAP_FOR_METRES,
    .predict = predict,
    .frame = frame,
    .outputs = DEPTH_OUTPUTS,
    .has_truth = depth_has_truth,
    .conform = depth_conform,
    .score = depth_score,
    .figures = depth_figures,
    .baseline_name = "mean",
    .baseline = baseline,
    .rankings = {{"rel", true},
                 {"points_log10", true},
                 {"order", false},
                 {"scale_log10", true},
                 {"sky_iou", false}},
    .plots = depth_plots,
    .illustrate = illustrate,
};
