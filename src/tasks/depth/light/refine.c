#include "tasks/depth/light/refine.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "solve/field.h"

/* Squared distances in RGB at which two pixels are half as alike. */
static const float WITHIN_SEGMENT = 40 * 40, ACROSS_SEGMENTS = 10 * 10, FOR_SKY = 14 * 14;
/* Between pixels, against a trust of up to 1; and how fast a boundary weakens that. */
static const float BOND = 12, BOND_FALL = 6, GROUND_KIN = 30;

static INLINE float colour_distance(const uint8_t *one, const uint8_t *other) {
    int red = one[0] - other[0], green = one[1] - other[1], blue = one[2] - other[2];
    return (float)(red * red + green * green + blue * blue);
}

static INLINE float likeness(float distance, float half) {
    return half / (half + distance);
}

/* A row's pixels between two columns of points. */
typedef struct {
    float rgb[3][CELL];
    int32_t segments[CELL];
    float level_kin; /* what every pixel has with the points, where all four are on the ground */
    float depth[CELL], kin[CELL], sky[CELL], alike[CELL]; /* weighted sums, and their weights */
} Span;

/* `nearness` is the point's weight at the span's first pixel, and grows by `step`. */
static INLINE void add_point(const DepthView *view, Fusion points, int column, int row,
                             float nearness, float step, Span *span) {
    Size grid = view_grid(view);
    column = CLAMP(column, 0, grid.width - 1);
    row = CLAMP(row, 0, grid.height - 1);
    size_t point = cell_point(grid, column, row), cell = (size_t)row * grid.width + column;
    const uint8_t *rgb = view->photo.rgb + 3 * point;
    float red = rgb[0], green = rgb[1], blue = rgb[2];
    float depth = points.log_depth.values[cell], sky = points.sky.values[cell];
    int32_t segment = view->segments[LEVEL_FINE].ids[point];
#pragma omp simd
    for (int i = 0; i < CELL; i++) {
        float redder = span->rgb[0][i] - red, greener = span->rgb[1][i] - green;
        float bluer = span->rgb[2][i] - blue, weight = nearness + step * (float)i;
        float distance = redder * redder + greener * greener + bluer * bluer;
        bool together = span->segments[i] == segment;
        float alike = weight * (together ? 1 : 0.3f) * likeness(distance, FOR_SKY);
        float kin = together ? weight * likeness(distance, WITHIN_SEGMENT) : 0.03f * alike;
        kin += weight * span->level_kin;
        span->depth[i] += kin * depth;
        span->kin[i] += kin;
        span->sky[i] += alike * sky;
        span->alike[i] += alike;
    }
}

KERNEL static void spread_row(const DepthView *view, Fusion points, int y, Fusion pixels,
                              float *trust) {
    const float least = 0.02f;
    int width = view->photo.width, top = (y + CELL / 2) / CELL - 1;
    float below = (float)((y + CELL / 2) % CELL) / CELL + least;
    size_t first = (size_t)y * width;
    for (int left = -1, x = -CELL / 2; x < width; left++, x += CELL) {
        Span span = {.level_kin = GROUND_KIN};
        for (int corner = 0; corner < 4; corner++) {
            int column = CLAMP(left + corner % 2, 0, points.ground.width - 1),
                row = CLAMP(top + corner / 2, 0, points.ground.height - 1);
            span.level_kin *= points.ground.values[row * points.ground.width + column];
        }
        for (int i = 0; i < CELL; i++) {
            size_t pixel = first + CLAMP(x + i, 0, width - 1);
            for (int channel = 0; channel < 3; channel++)
                span.rgb[channel][i] = view->photo.rgb[3 * pixel + channel];
            span.segments[i] = view->segments[LEVEL_FINE].ids[pixel];
        }
        for (int down = 0; down < 2; down++) {
            float share = down ? below : 1 - below;
            add_point(view, points, left, top + down, (1 - least) * share, -share / CELL, &span);
            add_point(view, points, left + 1, top + down, least * share, share / CELL, &span);
        }
        for (int i = MAX(-x, 0); i < MIN(CELL, width - x); i++) {
            pixels.log_depth.values[first + x + i] = span.depth[i] / span.kin[i];
            pixels.sky.values[first + x + i] = span.sky[i] / span.alike[i];
            trust[first + x + i] = span.kin[i] + 1e-3f;
        }
    }
}

/* The bonds from `count` pixels to those `stride` further on. */
KERNEL static void bind_pixels(const DepthView *view, const float *sky, size_t first, size_t count,
                               size_t stride, float *bonds) {
    const int32_t *segments = view->segments[LEVEL_FINE].ids;
    const uint8_t *rgb = view->photo.rgb;
    const float *belief = view->belief.values;
#pragma omp simd
    for (size_t i = first; i < first + count; i++) {
        float distance = colour_distance(rgb + 3 * i, rgb + 3 * (i + stride));
        float root = 1 / (1 + BOND_FALL * belief[i]);
        root *= root;
        bool together = segments[i] == segments[i + stride];
        float bond = BOND * (together ? 1 : root * root) *
                     likeness(distance, together ? WITHIN_SEGMENT : ACROSS_SEGMENTS);
        bonds[i] = sky[i] * sky[i + stride] < 0 ? 1e-3f : bond;
    }
}

Fusion refine_to_pixels(const DepthView *view, Fusion points, Arena *arena) {
    int width = view->photo.width, height = view->photo.height;
    Fusion pixels = points;
    pixels.log_depth = plane_new(arena, width, height);
    pixels.sky = plane_new(arena, width, height);
    size_t count = PIXELS(view->photo);
    float *trust = NEW(arena, float, count);
    float *across = NEW(arena, float, count), *down = NEW(arena, float, count);
#pragma omp parallel for schedule(static)
    for (int y = 0; y < height; y++)
        spread_row(view, points, y, pixels, trust);
#pragma omp parallel for schedule(static)
    for (int y = 0; y < height; y++) {
        bind_pixels(view, pixels.sky.values, (size_t)y * width, width - 1, 1, across);
        if (y + 1 < height)
            bind_pixels(view, pixels.sky.values, (size_t)y * width, width, width, down);
    }
    Field field = {width, height, pixels.log_depth.values, trust, across, down, NULL, NULL};
    pixels.log_depth = field_solve(&field, 1e-2f, arena);
    return pixels;
}
