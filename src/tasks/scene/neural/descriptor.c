#include "tasks/scene/neural/descriptor.h"

#include <string.h>

/* The first tap adds nothing. */
enum { ZONES = 4, TAPS = ENCODER_TAPS - 1 };

int scene_descriptor_dims(const NeuralModel *model, bool with_layout) {
    return (1 + ZONES) * TAPS * model->encoder.shape.width + (with_layout ? LAYOUT_DIMS : 0);
}

float *scene_descriptor(NeuralPass *pass, bool with_layout, Arena *arena) {
    size_t width = pass->features.columns / ENCODER_TAPS * TAPS;
    Matrix last = matrix_columns(pass->features, pass->features.columns - width, width);
    float *values = NEW_ZERO(arena, float, (1 + ZONES) * width + LAYOUT_DIMS);
    memcpy(values, last.values, width * sizeof *values);
    Size grid = pass->grid;
    for (size_t i = 0; i < PIXELS(grid); i++) {
        size_t column = i % grid.width, row = i / grid.width;
        float across = cosf((float)M_PI * ((float)column + 0.5F) / (float)grid.width),
              down = cosf((float)M_PI * ((float)row + 0.5F) / (float)grid.height);
        const float shares[ZONES] = {1, down, 2 * down * down - 1, 2 * across * across - 1};
        for (size_t zone = 0; zone < ZONES; zone++)
            add_scaled(values + (1 + zone) * width, matrix_row(last, 1 + i),
                       shares[zone] / (float)PIXELS(grid), width);
    }
    if (with_layout) {
        DepthMaps maps = depth_maps(pass);
        scene_layout(&maps, arena, values + (1 + ZONES) * width);
    }
    return values;
}

MapSummary map_summary(NeuralPass *pass, const Query *query) {
    /* So that a picture of nothing but sky has a mean too. */
    const double sky_weight = 1e-6;
    DepthMaps maps = depth_maps(pass);
    double total = 0, depths = 0, spreads = 0;
    for (size_t i = 0; i < PIXELS(maps.planes[0]); i++) {
        double weight = maps.planes[MAP_SKY].values[i] > 0 ? sky_weight : 1;
        float gap = maps.planes[MAP_GAP].values[i];
        total += weight;
        depths += weight * (maps.planes[MAP_MIDDLE].values[i] +
                            gap * side_share(maps.planes[MAP_SIDE].values[i], gap));
        spreads += weight * maps.planes[MAP_SPREAD].values[i];
    }
    MapSummary summary = {.sigma = M_LOG10E * exp(CLAMP(spreads / total, -9, 3))};
    double log_focal = maps.log_focal;
    if (query->camera.source == FOCAL_UNKNOWN)
        summary.focal = exp(log_focal) * sqrt((double)query->width * query->height);
    else
        log_focal = log_focal_of(query->camera, query->width, query->height);
    summary.level = M_LOG10E * (depths / total + log_focal);
    return summary;
}
