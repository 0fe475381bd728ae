#include "tasks/depth/levels.h"

#include "base/buffer.h"
#include "base/numeric.h"
#include "image/bands.h"
#include "image/png_write.h"
#include "tasks/depth/method.h"

#include <string.h>

/* Positive floats order as their bits do, and integers' extremes vectorise. */
KERNEL static DepthExtremes extremes_of(const float *depth, size_t count) {
    const int32_t infinity = 0x7f800000;
    int32_t least = infinity, most_finite = 0, most = 0, bits;
    for (size_t i = 0; i < count; i++) {
        memcpy(&bits, depth + i, sizeof bits);
        least = MIN(least, bits);
        most = MAX(most, bits);
        most_finite = MAX(most_finite, bits & -(bits < infinity));
    }
    DepthExtremes extremes = {.has_sky = most == infinity};
    memcpy(&extremes.nearest, &least, sizeof least);
    memcpy(&extremes.farthest, &most_finite, sizeof most_finite);
    return extremes;
}

DepthExtremes depth_extremes(Plane depth) {
    Bands bands = bands_of(depth.height, PIXELS(depth));
    float nearest = INFINITY, farthest = 0;
    bool has_sky = false;
    /* clang-format off */
#pragma omp parallel for if (bands.count > 1) \
    reduction(min : nearest) reduction(max : farthest) reduction(|| : has_sky)
    /* clang-format on */
    for (int band = 0; band < bands.count; band++) {
        size_t first = (size_t)band_start(bands, band) * depth.width;
        DepthExtremes own = extremes_of(depth.values + first,
                                        (size_t)band_start(bands, band + 1) * depth.width - first);
        nearest = MIN(nearest, own.nearest);
        farthest = MAX(farthest, own.farthest);
        has_sky = has_sky || own.has_sky;
    }
    return (DepthExtremes){nearest, farthest, has_sky};
}

void extremes_update(DepthExtremes *extremes, Plane depth) {
    DepthExtremes found = depth_extremes(depth);
    *extremes = (DepthExtremes){found.nearest, found.farthest, extremes->has_sky};
}

double depth_png_scale(DepthExtremes extremes) {
    static const double SCALES[] = {1000, 500, 200, 100, 50, 20, 10, 5, 2, 1, 0.5};
    size_t i = 0;
    while (i + 1 < COUNT_OF(SCALES) && SCALES[i] * extremes.farthest > UINT16_MAX)
        i++;
    return SCALES[i];
}

typedef struct {
    Plane depth;
    float scale, offset;
} Levels;

KERNEL static void fill_depths(const void *context, size_t y, uint8_t *restrict row) {
    Levels levels = *(const Levels *)context;
    const float *depth = levels.depth.values + y * levels.depth.width;
    for (size_t x = 0; x < (size_t)levels.depth.width; x++) {
        float level = MAX(depth[x] * levels.scale + 0.5F, 1); /* 0 is for the sky alone */
        png_put_level(row, x, (int)(depth[x] < INFINITY ? level : 0));
    }
}

Bytes depth_png(Plane depth, double scale, Arena *arena) {
    Levels levels = {depth, (float)scale, 0};
    PngRows rows = {depth.width, depth.height, 2, fill_depths, &levels, .is_prediction = true};
    png_set_depth_scale(&rows, scale, arena);
    return png_from_rows(&rows, arena);
}

bool disparity_range_check(DisparityRange range, Error *error) {
    return ((float)range.near >= DEPTH_NEAREST && (float)range.near < (float)range.far) ||
           fail(error, "%g to %g m is no range: it must start at %g m or more, and end farther",
                range.near, range.far, DEPTH_NEAREST);
}

DisparityRange disparity_range(DepthExtremes extremes) {
    const double least_ratio = 1.5; /* so that a wall seen head on does not become a landscape */
    if (!extremes.farthest)
        return (DisparityRange){1, INFINITY};
    return (DisparityRange){
        extremes.nearest,
        extremes.has_sky ? INFINITY : MAX(extremes.farthest, least_ratio * extremes.nearest)};
}

KERNEL static void fill_disparities(const void *context, size_t y, uint8_t *restrict row) {
    Levels levels = *(const Levels *)context;
    const float *depth = levels.depth.values + y * levels.depth.width;
    for (size_t x = 0; x < (size_t)levels.depth.width; x++) {
        float level = (1 / depth[x] - levels.offset) * levels.scale + 0.5F;
        level = level > 0 ? level : 0;
        png_put_level(row, x, (int)MIN(level, UINT16_MAX));
    }
}

static Levels disparity_levels(Plane depth, DisparityRange range) {
    return (Levels){depth, (float)(UINT16_MAX / (1 / range.near - 1 / range.far)),
                    (float)(1 / range.far)};
}

Bytes disparity_png(Plane depth, DisparityRange range, Arena *arena) {
    Levels levels = disparity_levels(depth, range);
    return png_from_rows(
        &(PngRows){depth.width, depth.height, 2, fill_disparities, &levels, "disparity_range",
                   arena_printf(arena, "%.9g,%.9g", range.near, range.far), .is_prediction = true},
        arena);
}

Bytes disparity_pgm(Plane depth, DisparityRange range, Arena *arena) {
    Levels levels = disparity_levels(depth, range);
    Buffer file = {.arena = arena};
    buffer_printf(&file, "P5\n%d %d\n%d\n", depth.width, depth.height, UINT16_MAX);
    uint8_t *rows = buffer_extend(&file, 2 * PIXELS(depth));
    for (size_t y = 0; y < (size_t)depth.height; y++)
        fill_disparities(&levels, y, rows + 2 * y * depth.width);
    return buffer_bytes(&file);
}
