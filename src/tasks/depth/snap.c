#include "tasks/depth/snap.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "image/bands.h"
#include "image/resize.h"

#include <string.h>

enum { RADIUS = 2 };
/* In cells; in squared levels of colour; in ln(depth). */
static const float REACH = 1, COLOUR_NOISE = 200, LEAST_GAP = 0.12F;

/* A cell's discriminant: with a colour and a one it gives the shift of the odds, up to `limit`. */
typedef struct {
    float weights[4], limit;
} Pull;

/* The size of the odds' slope where an outline may pass, and else 0. */
KERNEL static void find_slopes(Plane odds, const Plane *gaps, int y, float *restrict slopes) {
    int last = odds.width - 1;
    const float *row = odds.values + (size_t)y * odds.width;
    const float *above = y ? row - odds.width : row;
    const float *below = y + 1 < odds.height ? row + odds.width : row;
    for (int x = 1; x < last; x++)
        slopes[x] = row[x + 1] - row[x - 1];
    slopes[0] = row[MIN(1, last)] - row[0];
    slopes[last] = row[last] - row[MAX(last - 1, 0)];
    for (int x = 0; x <= last; x++) {
        float down = below[x] - above[x], slope = sqrtf(slopes[x] * slopes[x] + down * down) / 2;
        slopes[x] = fabsf(row[x]) < (REACH + 0.5F) * slope ? slope : 0;
    }
    for (int x = 0; gaps && x <= last; x++)
        slopes[x] = fabsf(gaps->values[(size_t)y * odds.width + x]) > LEAST_GAP ? slopes[x] : 0;
}

static Pull pull_at(Plane odds, Image cells, int x, int y, float slope) {
    float totals[2] = {1e-6F, 1e-6F}, sums[2][3] = {{0}}, squares[2] = {0};
    for (int v = MAX(y - RADIUS, 0); v <= MIN(y + RADIUS, odds.height - 1); v++) {
        for (int u = MAX(x - RADIUS, 0); u <= MIN(x + RADIUS, odds.width - 1); u++) {
            size_t i = (size_t)v * odds.width + u;
            /* Cells on the outline hold both colours. */
            float weight = MIN(fabsf(odds.values[i]), 2 * slope);
            int side = odds.values[i] > 0;
            totals[side] += weight;
            for (int c = 0; c < 3; c++) {
                float level = cells.rgb[3 * i + c];
                sums[side][c] += weight * level;
                squares[side] += weight * level * level;
            }
        }
    }
    Pull pull = {.limit = REACH * slope};
    float contrast = 0, variance = squares[0] / totals[0] + squares[1] / totals[1];
    for (int c = 0; c < 3; c++) {
        float below = sums[0][c] / totals[0], above = sums[1][c] / totals[1];
        pull.weights[c] = above - below;
        pull.weights[3] -= (above - below) * (above + below) / 2;
        contrast += (above - below) * (above - below);
        variance -= above * above + below * below;
    }
    float spread = contrast + 2 * MAX(variance, 0) + COLOUR_NOISE;
    float seen = MIN(MIN(totals[0], totals[1]) / (2 * slope), 1);
    for (int c = 0; c < 4; c++)
        pull.weights[c] *= 3 * pull.limit * seen * contrast / (spread * spread);
    return pull;
}

/* The cells that an outline may pass, as indices into `pulls`, whose first is no pull at all. */
typedef struct {
    int width, height;
    uint32_t *indices;
    Pull *pulls;
} PullMap;

static PullMap find_pulls(Plane odds, const Plane *gaps, Image photo, Arena *arena) {
    PullMap map = {odds.width, odds.height, .indices = NEW_ZERO(arena, uint32_t, PIXELS(odds))};
    float *slopes = NEW(arena, float, PIXELS(odds));
    LIST(uint32_t) places = {0};
    for (int y = 0; y < odds.height; y++)
        find_slopes(odds, gaps, y, slopes + (size_t)y * odds.width);
    for (uint32_t i = 0; i < PIXELS(odds); i++)
        if (slopes[i] > 0)
            PUSH(arena, places, i);
    map.pulls = NEW_ZERO(arena, Pull, places.count + 1);
    if (!places.count)
        return map;
    Image cells = image_resize(photo, odds.width, odds.height, arena);
#pragma omp parallel for if (PIXELS(photo) >= THREADED_PIXELS)
    for (size_t k = 0; k < places.count; k++) {
        uint32_t i = places.items[k];
        Pull pull = pull_at(odds, cells, (int)i % odds.width, (int)i / odds.width, slopes[i]);
        pull.limit *= gaps ? MIN(fabsf(gaps->values[i]) / LEAST_GAP - 1, 1) : 1;
        map.indices[i] = (uint32_t)k + 1;
        map.pulls[k + 1] = pull;
    }
    return map;
}

static float shift_of(const Pull *pull, const uint8_t *rgb) {
    float shift = pull->weights[3];
    for (int c = 0; c < 3; c++)
        shift += pull->weights[c] * (float)rgb[c];
    return CLAMP(shift, -pull->limit, pull->limit);
}

/* Shifts the pixels between a cell's centre and those of its three neighbours. */
static void shift_quad(const PullMap *map, int left, int top, Image photo, Plane large) {
    const uint32_t *upper = map->indices + (size_t)top * map->width + left,
                   *lower = upper + map->width;
    if (!(upper[0] | upper[1] | lower[0] | lower[1]))
        return;
    const Pull *pulls = map->pulls;
    CellSpan across = span_between(left, map->width, large.width),
             down = span_between(top, map->height, large.height);
    for (int y = down.first; y < down.end; y++) {
        float below = span_share(down, y);
        for (int x = across.first; x < across.end; x++) {
            size_t i = (size_t)y * large.width + x;
            const uint8_t *rgb = photo.rgb + 3 * i;
            float right = span_share(across, x);
            large.values[i] += (1 - below) * ((1 - right) * shift_of(pulls + upper[0], rgb) +
                                              right * shift_of(pulls + upper[1], rgb)) +
                               below * ((1 - right) * shift_of(pulls + lower[0], rgb) +
                                        right * shift_of(pulls + lower[1], rgb));
        }
    }
}

Plane snap_outline(Plane odds, const Plane *gaps, Image photo, Arena *arena) {
    if (photo.width <= odds.width || photo.height <= odds.height)
        return odds;
    Plane large = plane_resize(odds, photo.width, photo.height, arena);
    ArenaMark mark = arena_mark(arena);
    PullMap map = find_pulls(odds, gaps, photo, arena);
#pragma omp parallel for schedule(static, 4) if (PIXELS(photo) >= THREADED_PIXELS)
    for (int y = 0; y < odds.height - 1; y++)
        for (int x = 0; x + 1 < odds.width; x++)
            shift_quad(&map, x, y, photo, large);
    arena_rewind(arena, mark);
    return large;
}
