#include "tasks/depth/neural/maps.h"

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

DepthEstimate neural_depth(NeuralPass *pass, const Query *query) {
    Arena *arena = pass->graph.arena;
    DepthMaps maps = depth_maps(pass);
    DepthEstimate estimate = {.sky = maps.planes[MAP_SKY]};
    if (query->camera.source == FOCAL_UNKNOWN || query->camera.source == FOCAL_MODEL)
        estimate.focal = exp(maps.log_focal) * sqrt((double)query->width * query->height);
    else
        maps.log_focal = (float)log_focal_of(query->camera, query->width, query->height);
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
