#include "tasks/depth/enlarge.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "image/resize.h"

/* A ratio between neighbouring depths that no surface explains, once a map has this many pixels. */
static const float JUMP = 1.12f;
enum { FINE_PIXELS = 64 * 48 };

/* Writes NaN as the farthest depth. */
static INLINE float depth_of(float inverse) {
    inverse = inverse > 1 / DEPTH_FARTHEST ? inverse : 1 / DEPTH_FARTHEST;
    return 1 / MIN(inverse, 1 / DEPTH_NEAREST);
}

KERNEL static void invert(float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = depth_of(values[i]);
}

KERNEL static void clear_sky(float *restrict depth, const float *sky, size_t count) {
    for (size_t i = 0; i < count; i++)
        depth[i] = sky[i] > 0 ? INFINITY : depth[i];
}

static bool is_jump(float a, float b) {
    return MAX(a, b) > JUMP * MIN(a, b);
}

/* Four neighbours of the small map, in reading order. */
typedef struct {
    float inverse[4];
    const uint8_t *colour[4];
} Quad;

static float choose_side(const Quad *quad, float right, float below, const uint8_t *colour) {
    const float alike = 12 * 12; /* the squared distance in RGB at which likeness halves */
    float nearness[4] = {(1 - right) * (1 - below), right * (1 - below), (1 - right) * below,
                         right * below};
    float best = -1, side = 0, sum = 0, weight = 0;
    for (int i = 0; i < 4; i++) {
        int distance = 0;
        for (int channel = 0; channel < 3; channel++) {
            int difference = colour[channel] - quad->colour[i][channel];
            distance += difference * difference;
        }
        float claim = (nearness[i] += 1e-3f) / (alike + (float)distance);
        side = claim > best ? quad->inverse[i] : side;
        best = MAX(claim, best);
    }
    for (int i = 0; i < 4; i++) {
        float share = is_jump(quad->inverse[i], side) ? 0 : nearness[i];
        sum += share * quad->inverse[i];
        weight += share;
    }
    return sum / weight;
}

static const uint8_t *colour_at(Image photo, Plane map, int x, int y) {
    return photo.rgb + 3 * ((size_t)pixel_in(y, map.height, photo.height) * photo.width +
                            pixel_in(x, map.width, photo.width));
}

/* The first large pixel at or after a small one's centre. The outermost reach to the frame. */
static int first_past(int index, int small, int large) {
    return index == 0           ? 0
           : index == small - 1 ? large
                                : (int)ceil(position_in(index, small, large));
}

/* Redoes the pixels of `large` between pixel (left, top) of `small` and its three neighbours. */
static void sharpen_quad(Plane small, int left, int top, Image photo, Plane large) {
    Quad quad;
    for (int i = 0; i < 4; i++) {
        quad.inverse[i] = small.values[(size_t)(top + i / 2) * small.width + left + i % 2];
        quad.colour[i] = colour_at(photo, small, left + i % 2, top + i / 2);
    }
    int first_x = first_past(left, small.width, large.width),
        end_x = first_past(left + 1, small.width, large.width);
    int end_y = first_past(top + 1, small.height, large.height);
    for (int y = first_past(top, small.height, large.height); y < end_y; y++) {
        float below = (float)(position_in(y, large.height, small.height) - top);
        for (int x = first_x; x < end_x; x++) {
            float right = (float)(position_in(x, large.width, small.width) - left);
            large.values[(size_t)y * large.width + x] = choose_side(
                &quad, CLAMP(right, 0, 1), CLAMP(below, 0, 1), colour_at(photo, large, x, y));
        }
    }
}

static void sharpen_jumps(Plane small, Image photo, Plane large) {
#pragma omp parallel for schedule(dynamic, 8)
    for (int y = 0; y < small.height - 1; y++) {
        const float *upper = small.values + (size_t)y * small.width, *lower = upper + small.width;
        for (int x = 0; x < small.width - 1; x++) {
            float least = MIN(MIN(upper[x], upper[x + 1]), MIN(lower[x], lower[x + 1]));
            float most = MAX(MAX(upper[x], upper[x + 1]), MAX(lower[x], lower[x + 1]));
            if (is_jump(least, most))
                sharpen_quad(small, x, y, photo, large);
        }
    }
}

Plane depth_enlarge(const DepthEstimate *estimate, const Query *query, Arena *arena) {
    if (estimate->facets.count)
        return facets_render(&estimate->facets, query, query->width, query->height, arena);
    Plane logs = estimate->log_depth, inverse = plane_new(arena, logs.width, logs.height);
    for (size_t i = 0; i < PIXELS(logs); i++)
        inverse.values[i] = 1 / depth_of(expf(-logs.values[i]));
    Plane depth = plane_resize(inverse, query->width, query->height, arena);
    if (PIXELS(logs) >= FINE_PIXELS && logs.width < depth.width && logs.height < depth.height)
        sharpen_jumps(inverse, query->photo, depth);
    invert(depth.values, PIXELS(depth));
    if (estimate->sky.values) {
        ArenaMark mark = arena_mark(arena);
        Plane sky = plane_resize(estimate->sky, depth.width, depth.height, arena);
        clear_sky(depth.values, sky.values, PIXELS(depth));
        arena_rewind(arena, mark);
    }
    return depth;
}

Plane facets_render(const Facets *facets, const Query *query, int width, int height, Arena *arena) {
    Plane depth = plane_new(arena, width, height);
    ArenaMark mark = arena_mark(arena);
    LabelMap regions = label_map_resize(facets->regions, width, height, arena);
    Camera camera = query->camera;
    float *ray_x = NEW(arena, float, width);
    for (int x = 0; x < width; x++)
        ray_x[x] = (float)((position_in(x, width, query->width) - camera.cx) / camera.fx);
#pragma omp parallel for schedule(static)
    for (int y = 0; y < height; y++) {
        float ray_y = (float)((position_in(y, height, query->height) - camera.cy) / camera.fy);
        float *row = depth.values + (size_t)y * width;
        for (int x = 0; x < width; x++) {
            const float *alpha = facets->alpha[regions.ids[(size_t)y * width + x]];
            row[x] = alpha[0] * ray_x[x] + alpha[1] * ray_y + alpha[2];
        }
        invert(row, width);
    }
    arena_rewind(arena, mark);
    return depth;
}
