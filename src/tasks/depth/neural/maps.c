#include "tasks/depth/neural/maps.h"

#include "image/filter.h"

#include <omp.h>

/* About 3 and 150 degrees across a picture of 4 : 3. */
static const float LONGEST_FOCAL = 3.1F, SHORTEST_FOCAL = -1.9F;

DepthMaps depth_maps(NeuralPass *pass) {
    const float *globals = neural_globals(pass)->value.values;
    Tensor surface = neural_surface(pass)->value, outlines = neural_outlines(pass)->value;
    const float offsets[MAP_CHANNELS] = {
        [MAP_MIDDLE] = globals[GLOBAL_LEVEL], [MAP_SPREAD] = USUAL_SPREAD, [MAP_SKY] = USUAL_SKY};
    DepthMaps maps = {.log_focal = CLAMP(globals[GLOBAL_FOCAL], SHORTEST_FOCAL, LONGEST_FOCAL)};
    for (int channel = 0; channel < MAP_CHANNELS; channel++)
        maps.planes[channel] = plane_new(pass->graph.arena, surface.width, surface.height);
#pragma omp parallel for if (!omp_in_parallel())
    for (size_t i = 0; i < PIXELS(surface); i++)
        for (int channel = 0; channel < MAP_CHANNELS; channel++)
            maps.planes[channel].values[i] =
                offsets[channel] + surface.values[i * LANES + channel] +
                (channel >= MAP_SIDE ? outlines.values[i * LANES + channel] : 0);
    return maps;
}

KERNEL static void choose_surfaces(Plane middle, const float *gaps, const float *sides,
                                   float log_focal) {
    size_t count = PIXELS(middle);
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        middle.values[i] += log_focal + gaps[i] * side_share(sides[i], gaps[i]);
}

/* A longer lens from farther away shows the same things, no deeper than they are, so their relief
 * is a smaller share of their distance. What lies far before or behind the subject is judged by its
 * size, which goes with the focal length. */
static float flattened(float log_depth, float subject, float flattening) {
    const float reach = 0.5F;
    float relief = log_depth - subject;
    return log_depth - flattening * relief / sqrtf(1 + relief * relief / (reach * reach));
}

/* For a lens longer than the head took it for. Its estimate is allowed an error of 15%. */
static void flatten_relief(DepthMaps *maps, float log_focal) {
    float flattening = 1 - 1.15F * expf(maps->log_focal - log_focal);
    if (flattening <= 0)
        return;
    float *middles = maps->planes[MAP_MIDDLE].values, *gaps = maps->planes[MAP_GAP].values;
    size_t count = PIXELS(maps->planes[MAP_GAP]);
    double sum = 0, solid = 1e-9;
    for (size_t i = 0; i < count; i++)
        if (maps->planes[MAP_SKY].values[i] <= 0)
            sum += middles[i], solid++;
    float subject = (float)(sum / solid);
    for (size_t i = 0; i < count; i++) {
        float near = flattened(middles[i] - gaps[i] / 2, subject, flattening);
        float far = flattened(middles[i] + gaps[i] / 2, subject, flattening);
        middles[i] = (near + far) / 2;
        gaps[i] = far - near;
    }
}

/* Where the odds of the sides turn over quickly the head has found an outline, and even a small
 * jump there is made clean. Where they drift through zero it has not, and the surfaces still blend.
 * The gap is a median over cases with and without a jump, so a sure one is wider; but a
 * large one that grew in proportion would leave a halo. */
static void harden_outlines(DepthMaps *maps, Arena *arena) {
    const float least_slope = 0.3F, gain = 20, widening = 0.5F, most_widening = 0.05F;
    Plane sides = maps->planes[MAP_SIDE], across, down;
    plane_gradient(sides, arena, &across, &down);
    for (size_t i = 0; i < PIXELS(sides); i++)
        across.values[i] =
            sqrtf(across.values[i] * across.values[i] + down.values[i] * down.values[i]);
    const float *slopes = plane_blur(across, 0.7F, arena).values;
    for (size_t i = 0; i < PIXELS(sides); i++) {
        float sureness = CLAMP(slopes[i] / least_slope - 1, 0, 1);
        sides.values[i] *= 1 + gain * sureness;
        float *gap = &maps->planes[MAP_GAP].values[i];
        *gap += sureness * CLAMP(widening * *gap, -most_widening, most_widening);
    }
}

DepthEstimate neural_depth(NeuralPass *pass, const Query *query) {
    Arena *arena = pass->graph.arena;
    DepthMaps maps = depth_maps(pass);
    DepthEstimate estimate = {.sky = maps.planes[MAP_SKY]};
    if (query->camera.source == FOCAL_UNKNOWN || query->camera.source == FOCAL_MODEL) {
        estimate.focal = exp((double)maps.log_focal) * sqrt((double)query->width * query->height);
    } else {
        float log_focal = (float)log_focal_of(query->camera, query->width, query->height);
        flatten_relief(&maps, log_focal);
        maps.log_focal = log_focal;
    }
    harden_outlines(&maps, arena);
    int width = PIXELS_PER_TOKEN * pass->grid.width, height = PIXELS_PER_TOKEN * pass->grid.height;
    estimate.log_depth = plane_resize(maps.planes[MAP_MIDDLE], width, height, arena);
    estimate.gap = plane_resize(maps.planes[MAP_GAP], width, height, arena);
    estimate.side = plane_resize(maps.planes[MAP_SIDE], width, height, arena);
    choose_surfaces(estimate.log_depth, estimate.gap.values, estimate.side.values, maps.log_focal);
    if (query->wants_uncertainty) {
        estimate.sigma = maps.planes[MAP_SPREAD];
        for (size_t i = 0; i < PIXELS(estimate.sigma); i++)
            estimate.sigma.values[i] = (float)M_LOG10E * expf(MIN(estimate.sigma.values[i], 3));
    }
    return estimate;
}

static bool load(Section model, Arena *arena, const void **state, Error *error) {
    NeuralModel *neural = NEW(arena, NeuralModel, 1);
    *state = neural;
    return neural_load(model, arena, neural, error);
}

static bool estimate(const void *state, const Query *query, Arena *arena, DepthEstimate *result,
                     Error *error) {
    (void)error;
    *result = neural_depth(neural_pass(state, query, arena), query);
    return true;
}

const DepthMethod NEURAL_DEPTH_METHOD = {"neural", load, estimate};
