#include "tasks/depth/light/columns.h"

#include "base/numeric.h"

#include <assert.h>
#include <string.h>

Plane column_add(Columns *columns, Plane values) {
    assert(columns->count < MOST_COLUMNS);
    columns->items[columns->count++] = values.values;
    return values;
}

Plane column_new(Columns *columns) {
    return column_add(columns,
                      plane_new(columns->arena, columns->grid.width, columns->grid.height));
}

Plane column_constant(Columns *columns, float value) {
    Plane out = column_new(columns);
    for (size_t i = 0; i < PIXELS(out); i++)
        out.values[i] = value;
    return out;
}

Plane column_difference(Columns *columns, Plane values, Plane less) {
    Plane out = column_new(columns);
#pragma omp simd
    for (size_t i = 0; i < PIXELS(out); i++)
        out.values[i] = values.values[i] - less.values[i];
    return out;
}

Plane grid_shifted(Plane values, int down, Arena *arena) {
    Plane out = plane_new(arena, values.width, values.height);
    for (int y = 0; y < out.height; y++)
        memcpy(out.values + y * out.width,
               values.values + CLAMP(y + down, 0, out.height - 1) * out.width,
               out.width * sizeof(float));
    return out;
}

Plane grid_segment_means(Plane values, const uint16_t *segments, Arena *arena) {
    Plane out = plane_new(arena, values.width, values.height);
    float sums[MOST_CELLS] = {0};
    int counts[MOST_CELLS] = {0};
    for (size_t i = 0; i < PIXELS(out); i++) {
        sums[segments[i]] += values.values[i];
        counts[segments[i]]++;
    }
    for (int segment = 0; segment < MOST_CELLS && counts[segment]; segment++)
        sums[segment] /= (float)counts[segment];
    for (size_t i = 0; i < PIXELS(out); i++)
        out.values[i] = sums[segments[i]];
    return out;
}

float grid_mean(Plane values, const float *weights) {
    float sum = 0, total = weights ? 1e-6f : (float)PIXELS(values);
    for (size_t i = 0; i < PIXELS(values); i++) {
        sum += weights ? weights[i] * values.values[i] : values.values[i];
        total += weights ? weights[i] : 0;
    }
    return sum / total;
}

const Extent *segment_extents(Size grid, const uint16_t *segments, Arena *arena) {
    Extent *extents = NEW_ZERO(arena, Extent, PIXELS(grid));
    for (int y = 0; y < grid.height; y++)
        for (int x = 0; x < grid.width; x++) {
            Extent *extent = &extents[segments[y * grid.width + x]];
            if (!extent->area++)
                *extent = (Extent){1, x, x, y, y};
            extent->left = MIN(extent->left, x);
            extent->right = MAX(extent->right, x);
            extent->bottom = y;
        }
    return extents;
}
