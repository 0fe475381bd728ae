#include "tasks/depth/jumps.h"

#include "base/numeric.h"
#include "image/resize.h"

/* A ratio between neighbouring depths that no surface explains, once a map has this many pixels. */
static const float JUMP = 1.12f;
enum { FINE_PIXELS = 64 * 48 };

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

/* Redoes the pixels of `large` between pixel (left, top) of `small` and its three neighbours. */
static void sharpen_quad(Plane small, int left, int top, Image photo, Plane large) {
    Quad quad;
    for (int i = 0; i < 4; i++) {
        quad.inverse[i] = small.values[(size_t)(top + i / 2) * small.width + left + i % 2];
        quad.colour[i] = colour_at(photo, small, left + i % 2, top + i / 2);
    }
    CellSpan across = span_between(left, small.width, large.width),
             down = span_between(top, small.height, large.height);
    for (int y = down.first; y < down.end; y++) {
        for (int x = across.first; x < across.end; x++)
            large.values[(size_t)y * large.width + x] = choose_side(
                &quad, span_share(across, x), span_share(down, y), colour_at(photo, large, x, y));
    }
}

void sharpen_jumps(Plane small, Image photo, Plane large) {
    if (PIXELS(small) < FINE_PIXELS || small.width >= large.width || small.height >= large.height)
        return;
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
