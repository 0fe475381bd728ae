#include "learn/boost/gradients.h"

#include "base/decay.h"

#include <float.h>
#include <string.h>

enum { CHUNK = 512, ROW_STEPS = 32000, TOTAL_STEPS = 1 << 30 };

typedef struct {
    _Alignas(ARENA_ALIGNMENT) float gradients[CHUNK], curvatures[CHUNK], losses[CHUNK];
} Derivatives;

/* log(1 + x) for x from 0 to 1, in arithmetic that vectorises. */
static INLINE float log_one_plus(float x) {
    float z = x / (2 + x), zz = z * z;
    return z * (2 + zz * (2.F / 3 + zz * (2.F / 5 + zz * (2.F / 7 + zz * (2.F / 9)))));
}

static INLINE void derive(const BinnedRows *binned, const Tile *tile, size_t start, size_t count,
                          const BoostSettings *settings, Derivatives *restrict out) {
    const float *scores = tile->scores + start, *targets = binned->targets + tile->first + start;
    const float *weights = binned->weights + tile->first + start;
    if (settings->loss == LOSS_LOGISTIC) {
        for (size_t i = 0; i < count; i++) {
            float score = scores[i], odds = decay(fabsf(score)), likelier = 1 / (1 + odds);
            float rarer = odds * likelier;
            out->gradients[i] = weights[i] * ((score > 0 ? likelier : rarer) - targets[i]);
            out->curvatures[i] = weights[i] * likelier * rarer;
            out->losses[i] = weights[i] * (MAX(score, 0) - score * targets[i] + log_one_plus(odds));
        }
        return;
    }
    /* Huber's curvature is that of the parabola which bounds it, so a step never overshoots. */
    float width = settings->loss == LOSS_HUBER ? (float)settings->huber_width : FLT_MAX;
    for (size_t i = 0; i < count; i++) {
        float residual = scores[i] - targets[i], size = fabsf(residual), pull = MIN(size, width);
        out->gradients[i] = weights[i] * copysignf(pull, residual);
        out->curvatures[i] = weights[i] * (width / MAX(size, width));
        out->losses[i] = weights[i] * pull * (size - 0.5F * pull);
    }
}

static INLINE void add_term(const float *values, size_t count, int term, const float *reaches,
                            TileTerms *terms) {
    float reach = reaches[term], steps = (float)(1LL << TERM_BITS) / reach;
    int64_t sum = 0;
    int32_t largest = terms->largest[term];
    for (size_t i = 0; i < count; i++) {
        float value = term == TERM_STEEPNESS ? fabsf(values[i]) : values[i];
        int32_t bits;
        memcpy(&bits, &value, sizeof bits);
        largest = MAX(largest, bits & INT32_MAX);
        value = MIN(value, reach);
        sum += (int64_t)(MAX(value, -reach) * steps);
    }
    terms->sums[term] += sum;
    terms->largest[term] = largest;
}

KERNEL static void survey(const BinnedRows *binned, const Tile *tile, const BoostSettings *settings,
                          const float *reach, TileTerms *terms) {
    for (size_t start = 0; start < tile->count; start += CHUNK) {
        size_t count = MIN(CHUNK, tile->count - start);
        Derivatives chunk;
        derive(binned, tile, start, count, settings, &chunk);
        add_term(chunk.gradients, count, TERM_GRADIENT, reach, terms);
        add_term(chunk.gradients, count, TERM_STEEPNESS, reach, terms);
        add_term(chunk.curvatures, count, TERM_CURVATURE, reach, terms);
        add_term(chunk.losses, count, TERM_LOSS, reach, terms);
        add_term(binned->weights + tile->first + start, count, TERM_WEIGHT, reach, terms);
    }
}

TileTerms gradients_survey(const BinnedRows *binned, const Tile *tile,
                           const BoostSettings *settings, const float reach[TERMS]) {
    TileTerms terms = {0};
    survey(binned, tile, settings, reach, &terms);
    return terms;
}

Draw gradients_plan(const double sums[TERMS], const float largest[TERMS], double rows, double share,
                    uint32_t seed) {
    const double tiny = 1e-25;
    double gradient = largest[TERM_STEEPNESS] + tiny, curvature = largest[TERM_CURVATURE] + tiny;
    Draw draw = {.sure = share >= 1 ? 1 : FLT_MIN, .seed = seed};
    if (share < 1) {
        draw.by_gradient = (float)(0.5 * share / (sums[TERM_STEEPNESS] / rows + tiny));
        draw.by_curvature = (float)(0.5 * share / (sums[TERM_CURVATURE] / rows + tiny));
        gradient = MAX(gradient, 1 / draw.by_gradient);
        curvature = MAX(curvature, 1 / draw.by_curvature);
    }
    draw.gradient_step = (float)MAX(gradient / ROW_STEPS, sums[TERM_STEEPNESS] / TOTAL_STEPS);
    draw.curvature_step = (float)MAX(curvature / ROW_STEPS, sums[TERM_CURVATURE] / TOTAL_STEPS);
    return draw;
}

static INLINE uint32_t scramble(uint32_t bits) {
    bits = (bits ^ bits >> 16) * 0x7feb352dU;
    bits = (bits ^ bits >> 15) * 0x846ca68bU;
    return bits ^ bits >> 16;
}

KERNEL static void draw_rows(const BinnedRows *binned, Tile *tile, const BoostSettings *settings,
                             Draw draw) {
    DrawnRow *next = tile->drawn;
    float per_gradient = 1 / draw.gradient_step, per_curvature = 1 / draw.curvature_step;
    for (size_t start = 0; start < tile->count; start += CHUNK) {
        size_t count = MIN(CHUNK, tile->count - start);
        const uint32_t *keys = binned->keys + tile->first + start;
        Derivatives chunk;
        derive(binned, tile, start, count, settings, &chunk);
        uint32_t pairs[CHUNK];
        for (size_t i = 0; i < count; i++) {
            uint32_t bits = scramble(keys[i] + draw.seed);
            float lot = (float)(int32_t)(bits >> 8) * 0x1p-24F;
            float dither = (float)(int32_t)(bits * 0x9e3779b1U >> 8) * 0x1p-24F;
            float chance = draw.sure + fabsf(chunk.gradients[i]) * draw.by_gradient +
                           chunk.curvatures[i] * draw.by_curvature;
            float boost = lot < chance ? 1 / MIN(chance, 1) : 0;
            float gradient = chunk.gradients[i] * boost * per_gradient;
            int32_t rounded = (int32_t)(gradient + copysignf(dither, gradient));
            int32_t curvature = (int32_t)(chunk.curvatures[i] * boost * per_curvature + dither);
            pairs[i] = (uint32_t)curvature << 16 | ((uint32_t)rounded & 0xffff);
        }
        for (size_t i = 0; i < count; i++) {
            *next = (DrawnRow){(uint16_t)(start + i), (int16_t)pairs[i], pairs[i] >> 16};
            next += pairs[i] != 0;
        }
    }
    tile->drawn_count = next - tile->drawn;
}

void gradients_draw(const BinnedRows *binned, Tile *tile, const BoostSettings *settings,
                    Draw draw) {
    draw_rows(binned, tile, settings, draw);
}
