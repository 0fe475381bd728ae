#include "tasks/depth/light/cues.h"

#include "base/numeric.h"
#include "features/filter_bank.h"
#include "image/colour.h"

#include <string.h>

enum { FIRST_STEP_MASK = 11, STEP_MASKS = 6, SPOT_MASK = 8 };

/* Chroma relative to brightness, which a shadow changes little. */
static void set_colour(Cues *cues, Cue luma, size_t cell, const uint8_t rgb[3]) {
    float grey = 0.299f * rgb[0] + 0.587f * rgb[1] + 0.114f * rgb[2];
    cues->values[luma][cell] = grey / 255;
    cues->values[luma + 1][cell] = (rgb[2] - grey) / (grey + 30);
    cues->values[luma + 2][cell] = (rgb[0] - grey) / (grey + 30);
}

static void measure_colour(const DepthView *view, Arena *scratch, Cues *cues) {
    Size grid = cues->grid;
    Image small = image_resize(view->photo, THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT, scratch);
    memcpy(cues->thumbnail, small.rgb, sizeof cues->thumbnail);
    small = image_resize(small, grid.width, grid.height, scratch);
    for (int row = 0, cell = 0; row < grid.height; row++)
        for (int column = 0; column < grid.width; column++, cell++) {
            set_colour(cues, CUE_LUMA, cell, small.rgb + 3 * cell);
            set_colour(cues, CUE_POINT_LUMA, cell,
                       view->photo.rgb + 3 * cell_point(grid, column, row));
        }
}

static void measure_texture(const DepthView *view, Arena *scratch, Cues *cues) {
    const float noise = 8;
    const float *energies = filter_bank_pool(view->photo, CELL, false, scratch).energies;
    size_t cells = PIXELS(cues->grid);
    for (size_t cell = 0; cell < cells; cell++) {
        const float *steps = energies + FIRST_STEP_MASK * cells + cell;
        float upright = steps[0], level = steps[STEP_MASKS / 2 * cells], mean = 0, least = INFINITY;
        for (int i = 0; i < STEP_MASKS; i++) {
            mean += steps[i * cells] / STEP_MASKS;
            least = MIN(least, steps[i * cells]);
        }
        cues->values[CUE_FINE_TEXTURE][cell] = logf(mean + 2);
        cues->values[CUE_FINE_GRAIN][cell] = (upright - level) / (upright + level + noise);
        cues->values[CUE_ISOTROPY][cell] = least / (mean + noise);
        cues->values[CUE_SHARPNESS][cell] = energies[SPOT_MASK * cells + cell] / (mean + 30);
    }
}

/* On a wall whose normal is the axis, log depth is a constant less ln |ray . normal|. */
static float wall_slope(const Cues *cues, int normal, int column, int row) {
    float facing = cues_ray_along(cues, normal, column, row);
    return -cues->frame.axes[normal][0] * facing / (facing * facing + 0.03f);
}

static void measure_lines(const DepthView *view, Arena *scratch, Cues *cues) {
    LineCells lines;
    cues->frame =
        vanishing_find(image_grey(view->photo, scratch), CELL, view->camera, scratch, &lines);
    for (int row = 0, cell = 0; row < cues->grid.height; row++)
        for (int column = 0; column < cues->grid.width; column++, cell++) {
            float right = lines.along[AXIS_RIGHT].values[cell];
            float left = lines.along[AXIS_LEFT].values[cell];
            cues->values[CUE_UPRIGHT_LINES][cell] = lines.along[AXIS_DOWN].values[cell];

            /* A line on the horizon runs to both vanishing points, and tells nothing. */

            cues->values[CUE_WALL_SLOPE][cell] =
                fabsf(right - left) *
                wall_slope(cues, right > left ? AXIS_LEFT : AXIS_RIGHT, column, row);
        }
}

static float strongest(const float *belief, int stride, bool is_last) {
    float most = 0;
    for (int i = 0; i < (is_last ? 0 : CELL); i++)
        most = MAX(most, belief[i * stride]);
    return most;
}

static void measure_regions(const DepthView *view, Arena *scratch, Cues *cues) {
    Size grid = cues->grid;
    Plane density = plane_resize(view->belief, grid.width, grid.height, scratch);
    memcpy(cues->values[CUE_BOUNDARIES], density.values, PIXELS(grid) * sizeof(float));
    uint16_t *numbers[SEGMENT_LEVELS], used[SEGMENT_LEVELS] = {0};
    for (int level = 0; level < SEGMENT_LEVELS; level++)
        numbers[level] = NEW_ZERO(scratch, uint16_t, view->segment_counts[level]);
    for (int row = 0, cell = 0; row < grid.height; row++)
        for (int column = 0; column < grid.width; column++, cell++) {
            size_t point = cell_point(grid, column, row);
            const float *belief = view->belief.values + point;
            cues->values[CUE_CUT_ACROSS][cell] = strongest(belief, 1, column + 1 == grid.width);
            cues->values[CUE_CUT_DOWN][cell] =
                strongest(belief, view->belief.width, row + 1 == grid.height);
            cues->values[CUE_RELIEF][cell] = view->relief[view->segments[LEVEL_COARSE].ids[point]];
            cues->values[CUE_FIGURE][cell] = view->figure[view->segments[LEVEL_FINE].ids[point]];
            for (int level = 0; level < SEGMENT_LEVELS; level++) {
                uint16_t *number = &numbers[level][view->segments[level].ids[point]];
                if (!*number)
                    *number = ++used[level];
                cues->segments[level][cell] = *number - 1;
            }
        }
}

void cues_measure(const DepthView *view, Arena *scratch, Cues *cues) {
    ArenaMark mark = arena_mark(scratch);
    Camera camera = view->camera;
    memset(cues, 0, sizeof *cues);
    cues->grid = view_grid(view);
    cues->first_ray[0] = (float)((CELL / 2.0 - camera.cx) / camera.fx);
    cues->first_ray[1] = (float)((CELL / 2.0 - camera.cy) / camera.fy);
    cues->ray_step[0] = (float)(CELL / camera.fx);
    cues->ray_step[1] = (float)(CELL / camera.fy);
    measure_colour(view, scratch, cues);
    measure_texture(view, scratch, cues);
    measure_lines(view, scratch, cues);
    measure_regions(view, scratch, cues);
    arena_rewind(scratch, mark);
}
