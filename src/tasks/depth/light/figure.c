#include "tasks/depth/light/figure.h"

#include "base/numeric.h"
#include "base/simd.h"

enum { FRAME_SAMPLES = 8 * LANES, STRIDE = 3 };
static const float WARMTH = 0.009f, CUT_BY_FRAME = 0.4f;

typedef struct {
    float lightness, redness, yellowness;
} Tint;

typedef struct {
    float lightness[FRAME_SAMPLES], redness[FRAME_SAMPLES], yellowness[FRAME_SAMPLES];
} Palette;

/* Opponent colours. Lightness, which shadows change, counts for little. */
static Tint tint_at(Image photo, int x, int y) {
    const uint8_t *rgb = photo.rgb + 3 * ((size_t)y * photo.width + x);
    float red = rgb[0], green = rgb[1], blue = rgb[2];
    return (Tint){0.06f * red + 0.12f * green + 0.02f * blue, 0.75f * (red - green),
                  0.375f * (red + green) - 0.75f * blue};
}

static Palette frame_palette(Image photo) {
    const int inset = CELL / 2, each_side = FRAME_SAMPLES / 4;
    Palette palette;
    for (int i = 0; i < FRAME_SAMPLES; i++) {
        int side = i / each_side, halves = 2 * (i % each_side) + 1;
        int x = side < 2    ? halves * photo.width / (2 * each_side)
                : side == 2 ? inset
                            : photo.width - 1 - inset;
        int y = side >= 2   ? halves * photo.height / (2 * each_side)
                : side == 0 ? inset
                            : photo.height - 1 - inset;
        Tint tint = tint_at(photo, x, y);
        palette.lightness[i] = tint.lightness;
        palette.redness[i] = tint.redness;
        palette.yellowness[i] = tint.yellowness;
    }
    return palette;
}

/* The mean of one over the squared distance, in which the nearest colours count most. */
KERNEL static float familiarity(const Palette *palette, Tint tint) {
    float sums[LANES] = {0};
    for (int first = 0; first < FRAME_SAMPLES; first += LANES)
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) {
            float lighter = palette->lightness[first + lane] - tint.lightness;
            float redder = palette->redness[first + lane] - tint.redness;
            float yellower = palette->yellowness[first + lane] - tint.yellowness;
            sums[lane] += 1 / (16 + lighter * lighter + redder * redder + yellower * yellower);
        }
    return sum_lanes(sums) / FRAME_SAMPLES;
}

/* For each segment, 0 to 1: its length along the frame, over the side of a square of its area. */
static const float *frame_contacts(LabelMap segments, int count, Arena *arena) {
    float *contacts = NEW_ZERO(arena, float, count);
    int *areas = NEW_ZERO(arena, int, count), width = segments.width;
    for (size_t i = 0; i < PIXELS(segments); i += 2)
        areas[segments.ids[i]] += 2;
    for (int x = 0; x < width; x++)
        contacts[segments.ids[x]]++, contacts[segments.ids[(segments.height - 1) * width + x]]++;
    for (int y = 0; y < segments.height; y++)
        contacts[segments.ids[y * width]]++, contacts[segments.ids[(y + 1) * width - 1]]++;
    for (int i = 0; i < count; i++)
        contacts[i] = fminf(contacts[i] / sqrtf((float)areas[i] + 1), 1);
    return contacts;
}

const float *figure_scores(const DepthView *view, Arena *arena) {
    const float typical = 2.5f;
    const LabelMap *segments = view->segments;
    const float *contacts[SEGMENT_LEVELS];
    for (int level = 0; level < SEGMENT_LEVELS; level++)
        contacts[level] = frame_contacts(segments[level], view->segment_counts[level], arena);
    int count = view->segment_counts[LEVEL_FINE];
    float *scores = NEW_ZERO(arena, float, count), *samples = NEW_ZERO(arena, float, count);
    Palette palette = frame_palette(view->photo);
    for (int y = 1; y < view->photo.height; y += STRIDE)
        for (int x = 1; x < view->photo.width; x += STRIDE) {
            size_t pixel = (size_t)y * view->photo.width + x;
            Tint tint = tint_at(view->photo, x, y);
            float score = WARMTH * (tint.redness + tint.yellowness) -
                          logf(familiarity(&palette, tint)) / 2 - typical;
            for (int level = 0; level < SEGMENT_LEVELS; level++)
                score -= CUT_BY_FRAME * contacts[level][segments[level].ids[pixel]];
            scores[segments[LEVEL_FINE].ids[pixel]] += score;
            samples[segments[LEVEL_FINE].ids[pixel]]++;
        }
    for (int i = 0; i < count; i++)
        scores[i] /= MAX(samples[i], 1);
    return scores;
}
