#include "tasks/depth/outputs.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "image/resize.h"
#include "tasks/depth/cloud.h"
#include "tasks/depth/mesh.h"
#include "tasks/depth/preview.h"

KERNEL static float farthest_finite(const float *depth, size_t count) {
    float farthest = 0;
#pragma omp simd reduction(max : farthest) /* exact in any order */
    for (size_t i = 0; i < count; i++) {
        float metres = depth[i] < INFINITY ? depth[i] : 0;
        farthest = MAX(farthest, metres);
    }
    return farthest;
}

double depth_png_scale(Plane depth) {
    static const double SCALES[] = {1000, 500, 200, 100, 50, 20, 10, 5, 2, 1, 0.5};
    double farthest = farthest_finite(depth.values, PIXELS(depth));
    size_t i = 0;
    while (i + 1 < COUNT_OF(SCALES) && SCALES[i] * farthest > UINT16_MAX)
        i++;
    return SCALES[i];
}

KERNEL static void round_to_levels(const float *depth, size_t count, float scale,
                                   uint16_t *restrict levels) {
    for (size_t i = 0; i < count; i++) {
        float level = MAX(depth[i] * scale + 0.5f, 1); /* 0 is for the sky alone */
        levels[i] = (uint16_t)(int)(depth[i] < INFINITY ? level : 0);
    }
}

static bool encode_png(const Query *query, const Prediction *prediction, Arena *arena, Bytes *file,
                       Error *error) {
    (void)query, (void)error;
    Plane depth = prediction->depth;
    uint16_t *levels = NEW(arena, uint16_t, PIXELS(depth));
    double scale = depth_png_scale(depth);
    round_to_levels(depth.values, PIXELS(depth), (float)scale, levels);
    *file = png_from_levels(levels, depth.width, depth.height, scale, arena);
    return true;
}

static bool encode_depth(const Query *query, const Prediction *prediction, Arena *arena,
                         Bytes *file, Error *error) {
    (void)query, (void)error;
    *file = npy_from_plane(prediction->depth, arena);
    return true;
}

static bool decode_depth(Bytes file, Arena *arena, Prediction *prediction, Error *error) {
    return npy_to_plane(file, arena, &prediction->depth, error);
}

static bool encode_uncertainty(const Query *query, const Prediction *prediction, Arena *arena,
                               Bytes *file, Error *error) {
    (void)query, (void)error;
    if (prediction->uncertainty.values)
        *file = npy_from_plane(prediction->uncertainty, arena);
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

static const DepthExtra *extra_of(const Prediction *prediction) {
    return prediction->extra;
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
    {"npy", "npy", OUTPUT_BY_DEFAULT, encode_depth, decode_depth, NULL},
    {"png", "png", OUTPUT_BY_DEFAULT, encode_png, NULL, NULL},
    {"json", "json", OUTPUT_BY_DEFAULT, encode_json, NULL, NULL},
    {"preview", "preview.png", OUTPUT_BY_DEFAULT, encode_preview, NULL, NULL},
    {"planes", "planes.json", OUTPUT_BY_DEFAULT, encode_planes, NULL, NULL},
    {"seg", "seg.png", OUTPUT_BY_DEFAULT, encode_regions, NULL, NULL},
    {"uncertainty", "uncertainty.npy", OUTPUT_ON_REQUEST, encode_uncertainty, decode_uncertainty,
     never},
    {"ply", "ply", OUTPUT_ON_REQUEST, encode_ply, NULL, NULL},
    {"glb", "glb", OUTPUT_ON_REQUEST, encode_glb, NULL, NULL},
    {0},
};
