#include "tasks/scene/neural/layout.h"

#include "image/resize.h"

#include <assert.h>

enum { CELLS = LAYOUT_SIDE * LAYOUT_SIDE };
/* Beyond these, in ln(depth), relief and slopes level off. */
static const float RELIEF = 1.5F, SLOPE = 0.2F;

/* `sign` is -1 for what a mirror negates. */
static float *fold_row(const float *row, int count, float sign, float *layout) {
    for (int i = 0; 2 * i < count; i++) {
        *layout++ = row[i] + sign * row[count - 1 - i];
        *layout++ = fabsf(row[i] - sign * row[count - 1 - i]);
    }
    return layout;
}

void scene_layout(const DepthMaps *maps, Arena *scratch, float layout[LAYOUT_DIMS]) {
    Plane odds = maps->planes[MAP_SKY], is_solid = plane_new(scratch, odds.width, odds.height);
    for (size_t i = 0; i < PIXELS(odds); i++)
        is_solid.values[i] = odds.values[i] <= 0;
    const float *solid = plane_resize(is_solid, LAYOUT_SIDE, LAYOUT_SIDE, scratch).values;
    const float *depth =
        plane_resize(maps->planes[MAP_MIDDLE], LAYOUT_SIDE, LAYOUT_SIDE, scratch).values;
    float sum = 0, total = 0;
    for (int i = 0; i < CELLS; i++)
        sum += (solid[i] + 1e-3F) * depth[i], total += solid[i] + 1e-3F;
    float relief[CELLS], down[CELLS], across[CELLS], *next = layout;
    for (int i = 0; i < CELLS; i++) {
        int below = MIN(i + LAYOUT_SIDE, CELLS - 1), right = MIN(i + 1, CELLS - 1);
        relief[i] = solid[i] * tanhf((depth[i] - sum / total) / RELIEF);
        down[i] = solid[i] * solid[below] * tanhf((depth[below] - depth[i]) / SLOPE);
        across[i] = solid[i] * solid[right] * tanhf((depth[right] - depth[i]) / SLOPE);
    }
    for (int first = 0; first < CELLS; first += LAYOUT_SIDE) {
        next = fold_row(relief + first, LAYOUT_SIDE, 1, next);
        next = fold_row(solid + first, LAYOUT_SIDE, 1, next);
        next = fold_row(across + first, LAYOUT_SIDE - 1, -1, next);
        if (first + LAYOUT_SIDE < CELLS)
            next = fold_row(down + first, LAYOUT_SIDE, 1, next);
    }
    assert(next == layout + LAYOUT_DIMS);
}
