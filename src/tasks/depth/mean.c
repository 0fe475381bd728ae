#include "tasks/depth/mean.h"

static bool load(Section model, Arena *arena, const void **state, Error *error) {
    (void)arena;
    Section section;
    Array maps = {ARRAY_F32, 3, {2, MEAN_HEIGHT, MEAN_WIDTH}, NULL};
    if (!section_find(model, "mean", &section, error) ||
        !section_get(section, "log_depth_and_sigma", &maps, error))
        return false;
    *state = maps.data;
    return true;
}

void depth_mean_save(Section model, const float *log_depth, const float *sigma) {
    float maps[2 * MEAN_CELLS];
    for (int i = 0; i < MEAN_CELLS; i++) {
        maps[i] = log_depth[i];
        maps[MEAN_CELLS + i] = sigma[i];
    }
    section_put(section_add(model, "mean"), "log_depth_and_sigma",
                (Array){ARRAY_F32, 3, {2, MEAN_HEIGHT, MEAN_WIDTH}, maps});
}

static bool estimate(const void *state, const Query *query, Arena *arena, DepthEstimate *result,
                     Error *error) {
    (void)query, (void)error;
    float *maps = NEW_COPY(arena, float, state, 2 * MEAN_CELLS);
    result->log_depth = (Plane){MEAN_WIDTH, MEAN_HEIGHT, maps};
    result->sigma = (Plane){MEAN_WIDTH, MEAN_HEIGHT, maps + MEAN_CELLS};
    return true;
}

const DepthMethod MEAN_METHOD = {"mean", load, estimate};
