#include "tasks/depth/outputs.h"

#include "base/numeric.h"
#include "image/resize.h"
#include "image/tiff_write.h"
#include "tasks/depth/cloud.h"
#include "tasks/depth/mesh.h"
#include "tasks/depth/preview.h"

static const DepthExtra *extra_of(const Prediction *prediction) {
    return prediction->extra;
}

static bool encode_png(const Query *query, const Prediction *prediction, Arena *arena, Bytes *file,
                       Error *error) {
    (void)query, (void)error;
    *file = depth_png(prediction->depth, depth_png_scale(extra_of(prediction)->extremes), arena);
    return true;
}

DisparityRange depth_disparity_range(const Query *query, const Prediction *prediction) {
    const DepthExtra *extra = extra_of(prediction);
    if (query->range.near)
        return query->range;
    return extra->shot_range.near ? extra->shot_range : disparity_range(extra->extremes);
}

static bool encode_disparity(const Query *query, const Prediction *prediction, Arena *arena,
                             Bytes *file, Error *error) {
    (void)error;
    *file = disparity_png(prediction->depth, depth_disparity_range(query, prediction), arena);
    return true;
}

static bool encode_tiff(const Query *query, const Prediction *prediction, Arena *arena, Bytes *file,
                        Error *error) {
    (void)query, (void)error;
    *file = tiff_from_plane(prediction->depth, arena);
    return true;
}

static bool encode_depth(const Query *query, const Prediction *prediction, Arena *arena,
                         Bytes *file, Error *error) {
    (void)query, (void)error;
    Bytes npy = extra_of(prediction)->npy;
    *file = npy.size ? npy : npy_from_prediction(prediction->depth, arena);
    return true;
}

static bool decode_depth(Bytes file, Arena *arena, Prediction *prediction, Error *error) {
    return npy_to_plane(file, arena, &prediction->depth, error);
}

static bool encode_uncertainty(const Query *query, const Prediction *prediction, Arena *arena,
                               Bytes *file, Error *error) {
    (void)query, (void)error;
    if (prediction->uncertainty.values)
        *file = npy_from_prediction(prediction->uncertainty, arena);
    return true;
}

static bool decode_uncertainty(Bytes file, Arena *arena, Prediction *prediction, Error *error) {
    return npy_to_plane(file, arena, &prediction->uncertainty, error);
}

static bool never(const Prediction *prediction) {
    (void)prediction;
    return false;
}

static bool encode_preview(const Query *query, const Prediction *prediction, Arena *arena,
                           Bytes *file, Error *error) {
    (void)query, (void)error;
    *file = png_from_image(
        depth_preview(prediction->depth, depth_range(&prediction->depth, 1, arena), arena), arena);
    return true;
}

static bool encode_planes(const Query *query, const Prediction *prediction, Arena *arena,
                          Bytes *file, Error *error) {
    const Facets *facets = &extra_of(prediction)->facets;
    if (!facets->count)
        return true;
    json_t *planes = json_keep(arena, json_array());
    for (int id = 0; id < facets->count; id++) {
        const float *alpha = facets->alpha[id];
        double distance = 1 / MAX(sqrt(square(alpha[0]) + square(alpha[1]) + square(alpha[2])),
                                  1 / DEPTH_FARTHEST);
        json_array_append_new(planes, json_pack("{s:i, s:[fff], s:[fff], s:f}", "id", id, "alpha",
                                                alpha[0], alpha[1], alpha[2], "normal",
                                                -alpha[0] * distance, -alpha[1] * distance,
                                                -alpha[2] * distance, "distance", distance));
    }
    Prediction listing = {.json = json_keep(arena, json_pack("{s:O}", "planes", planes))};
    return encode_json(query, &listing, arena, file, error);
}

static bool encode_regions(const Query *query, const Prediction *prediction, Arena *arena,
                           Bytes *file, Error *error) {
    (void)error;
    const Facets *facets = &extra_of(prediction)->facets;
    if (facets->count)
        *file = png_from_mask(label_map_resize(facets->regions, query->width, query->height, arena),
                              arena);
    return true;
}

static bool encode_ply(const Query *query, const Prediction *prediction, Arena *arena, Bytes *file,
                       Error *error) {
    Query resolved = *query;
    resolved.camera = extra_of(prediction)->camera;
    return encode_cloud(&resolved, prediction, arena, file, error);
}

static bool encode_glb(const Query *query, const Prediction *prediction, Arena *arena, Bytes *file,
                       Error *error) {
    Query resolved = *query;
    resolved.camera = extra_of(prediction)->camera;
    return encode_mesh(&resolved, prediction, arena, file, error);
}

const Output DEPTH_OUTPUTS[] = {
    {"disparity", "disparity.png", OUTPUT_BY_DEFAULT, encode_disparity, NULL, NULL},
    {"npy", "npy", OUTPUT_BY_DEFAULT, encode_depth, decode_depth, NULL},
    {"png", "png", OUTPUT_BY_DEFAULT, encode_png, NULL, NULL},
    {"json", "json", OUTPUT_BY_DEFAULT, encode_json, NULL, NULL},
    {"preview", "preview.png", OUTPUT_BY_DEFAULT, encode_preview, NULL, NULL},
    {"planes", "planes.json", OUTPUT_BY_DEFAULT, encode_planes, NULL, NULL},
    {"seg", "seg.png", OUTPUT_BY_DEFAULT, encode_regions, NULL, NULL},
    {"uncertainty", "uncertainty.npy", OUTPUT_ON_REQUEST, encode_uncertainty, decode_uncertainty,
     never},
    {"tiff", "tiff", OUTPUT_ON_REQUEST, encode_tiff, NULL, NULL},
    {"ply", "ply", OUTPUT_ON_REQUEST, encode_ply, NULL, NULL},
    {"glb", "glb", OUTPUT_ON_REQUEST, encode_glb, NULL, NULL},
    {0},
};
