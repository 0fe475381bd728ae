#include "image/filter.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "image/bands.h"

Plane plane_filter(Plane plane, const float *across, const float *down, int radius, Arena *arena) {
    Plane result = plane_new(arena, plane.width, plane.height);
    ArenaMark mark = arena_mark(arena);
    int width = plane.width, taps = 2 * radius + 1;
    Bands bands = bands_of(plane.height, PIXELS(plane));
    size_t padded = round_up((size_t)width + 2 * (size_t)radius, LANES);
    float *lines = NEW(arena, float, padded *bands.count);
    RowStack rows = {plane.values, width, plane.height};
#pragma omp parallel for if (bands.count > 1)
    for (int band = 0; band < bands.count; band++) {
        float *line = lines + band * padded;
        for (int y = band_start(bands, band); y < band_start(bands, band + 1); y++) {
            rows_blend(rows, y - radius, down, taps, width, line + radius);
            for (int x = 0; x < radius; x++) {
                line[x] = line[radius];
                line[radius + width + x] = line[radius + width - 1];
            }
            RowStack shifts = {line, 1, taps};
            rows_blend(shifts, 0, across, taps, width, result.values + (size_t)y * width);
        }
    }
    arena_rewind(arena, mark);
    return result;
}

Plane plane_blur(Plane plane, float sigma, Arena *arena) {
    int radius = (int)ceilf(3 * sigma);
    float *taps = NEW(arena, float, 2 * radius + 1);
    double total = 0;
    for (int i = -radius; i <= radius; i++) {
        taps[radius + i] = i ? (float)exp(-square(i / (double)sigma) / 2) : 1;
        total += taps[radius + i];
    }
    for (int i = 0; i <= 2 * radius; i++)
        taps[i] = (float)(taps[i] / total);
    return plane_filter(plane, taps, taps, radius, arena);
}

KERNEL static void gradient_row(Plane plane, int y, float *restrict along_x,
                                float *restrict along_y) {
    int width = plane.width, up = MAX(y - 1, 0), down = MIN(y + 1, plane.height - 1);
    const float *row = plane.values + (size_t)y * width;
    const float *above = plane.values + (size_t)up * width;
    const float *below = plane.values + (size_t)down * width;
    float factor = down - up == 2 ? 0.5f : 1;
    for (int x = 0; x < width; x++)
        along_y[x] = factor * (below[x] - above[x]);
    for (int x = 1; x < width - 1; x++)
        along_x[x] = 0.5f * (row[x + 1] - row[x - 1]);
    along_x[0] = row[MIN(1, width - 1)] - row[0];
    along_x[width - 1] = row[width - 1] - row[MAX(width - 2, 0)];
}

void plane_gradient(Plane plane, Arena *arena, Plane *along_x, Plane *along_y) {
    *along_x = plane_new(arena, plane.width, plane.height);
    *along_y = plane_new(arena, plane.width, plane.height);
#pragma omp parallel for if (PIXELS(plane) >= THREADED_PIXELS)
    for (int y = 0; y < plane.height; y++) {
        size_t start = (size_t)y * plane.width;
        gradient_row(plane, y, along_x->values + start, along_y->values + start);
    }
}
