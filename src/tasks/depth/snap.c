#include "tasks/depth/snap.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "image/resize.h"

#include <string.h>

enum { RADIUS = 2 };
/* In cells; in squared levels of colour; in ln(depth). */
static const float REACH = 1, COLOUR_NOISE = 200, LEAST_GAP = 0.12F;

/* A cell's discriminant: with a colour and a one it gives the shift of the odds, up to `limit`. */
typedef struct {
    float weights[4], limit;
} Pull;

static float odds_at(Plane odds, int x, int y) {
    return odds
        .values[(size_t)CLAMP(y, 0, odds.height - 1) * odds.width + CLAMP(x, 0, odds.width - 1)];
}

static float slope_at(Plane odds, int x, int y) {
    float across = odds_at(odds, x + 1, y) - odds_at(odds, x - 1, y),
          down = odds_at(odds, x, y + 1) - odds_at(odds, x, y - 1);
    return sqrtf(across * across + down * down) / 2;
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
    LIST(Pull) pulls;
} PullMap;

static PullMap find_pulls(Plane odds, const Plane *gaps, Image photo, Arena *arena) {
    Image cells = image_resize(photo, odds.width, odds.height, arena);
    PullMap map = {odds.width, odds.height, .indices = NEW_ZERO(arena, uint32_t, PIXELS(odds))};
    PUSH(arena, map.pulls, (Pull){.limit = 0});
    for (int y = 0; y < odds.height; y++) {
        for (int x = 0; x < odds.width; x++) {
            size_t i = (size_t)y * odds.width + x;
            float strength = gaps ? MIN(fabsf(gaps->values[i]) / LEAST_GAP - 1, 1) : 1;
            float slope = strength > 0 ? slope_at(odds, x, y) : 0;
            if (!(fabsf(odds.values[i]) < (REACH + 0.5F) * slope))
                continue;
            Pull pull = pull_at(odds, cells, x, y, slope);
            pull.limit *= strength;
            map.indices[i] = (uint32_t)map.pulls.count;
            PUSH(arena, map.pulls, pull);
        }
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
    const Pull *pulls = map->pulls.items;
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
    for (int y = 0; y + 1 < odds.height; y++)
        for (int x = 0; x + 1 < odds.width; x++)
            shift_quad(&map, x, y, photo, large);
    arena_rewind(arena, mark);
    return large;
}
