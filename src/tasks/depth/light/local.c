/* The features that read only the cues. */
#include "base/numeric.h"
#include "image/filter.h"
#include "tasks/depth/light/features.h"

static void add_place(const Cues *cues, Columns *columns) {
    Plane aside = column_new(columns), down = column_new(columns), drop = column_new(columns);
    for (int y = 0, i = 0; y < down.height; y++)
        for (int x = 0; x < down.width; x++, i++) {
            aside.values[i] = fabsf(((float)x + 0.5f) / (float)down.width - 0.5f);
            down.values[i] = ((float)y + 0.5f) / (float)down.height;
            drop.values[i] = cues_ray_along(cues, AXIS_DOWN, x, y);
        }
}

/* The expected number of cells to the next boundary, to the left, right, top and bottom. */
static void add_clearances(const Cues *cues, Columns *columns) {
    int width = cues->grid.width, cells = (int)PIXELS(cues->grid);
    for (int axis = 0; axis < 2; axis++) {
        const float *cuts = cues->values[CUE_CUT_ACROSS + axis];
        float *before = column_new(columns).values, *after = column_new(columns).values;
        int step = axis ? width : 1;
        for (int i = 0, j = cells - 1; i < cells; i++, j--) {
            bool at_frame = axis ? i < width : i % width == 0;
            before[i] = at_frame ? 0 : (1 - cuts[i - step]) * (1 + before[i - step]);
            after[j] = at_frame ? 0 : (1 - cuts[j]) * (1 + after[j + step]);
        }
    }
}

static void add_extents(const Cues *cues, int level, Columns *columns) {
    enum { MEASURES = 8 };
    const Extent *extents = segment_extents(cues->grid, cues->segments[level], columns->arena);
    float width = (float)cues->grid.width, height = (float)cues->grid.height;
    Plane out[MEASURES];
    for (int k = 0; k < MEASURES; k++)
        out[k] = column_new(columns);
    for (int y = 0, i = 0; y < cues->grid.height; y++)
        for (int x = 0; x < cues->grid.width; x++, i++) {
            Extent own = extents[cues->segments[level][i]];
            float wide = (float)(own.right - own.left + 1),
                  tall = (float)(own.bottom - own.top + 1);
            float measures[MEASURES] = {(float)own.area,
                                        wide,
                                        tall,
                                        (float)own.area / (wide * tall),
                                        (float)own.top / height,
                                        (float)(own.bottom + 1) / height,
                                        (float)MIN(own.left, cues->grid.width - 1 - own.right) /
                                            width,
                                        ((float)(y - own.top) + 0.5f) / tall};
            for (int k = 0; k < MEASURES; k++)
                out[k].values[i] = measures[k];
        }
}

void local_features(const Cues *cues, Columns *columns) {
    Arena *arena = columns->arena;
    for (Cue cue = 0; cue < POOLED_CUES; cue++) {
        Plane values = cue_plane(cues, cue);
        column_add(columns, plane_blur(values, 0.66f, arena));
        column_add(columns, grid_segment_means(values, cues->segments[LEVEL_COARSE], arena));
    }
    for (Cue cue = CUE_POINT_LUMA; cue <= CUE_POINT_RED; cue++) {
        Plane values = column_add(columns, cue_plane(cues, cue));
        column_add(columns, grid_segment_means(values, cues->segments[LEVEL_FINE], arena));
    }
    Plane relief = cue_plane(cues, CUE_RELIEF);
    column_difference(columns, relief, plane_blur(relief, 2, arena));
    column_add(columns, cue_plane(cues, CUE_FINE_TEXTURE));
    add_place(cues, columns);
    add_clearances(cues, columns);
    for (int level = 0; level < SEGMENT_LEVELS; level++)
        add_extents(cues, level, columns);
}
