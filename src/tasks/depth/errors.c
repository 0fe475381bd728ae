#include "tasks/depth/errors.h"

#include "base/logarithm.h"
#include "base/numeric.h"
#include "tasks/depth/method.h"

const ErrorBins BY_DISTANCE = {"by_distance", 96, 1 / 128.f, 4};
const ErrorBins BY_SIGMA = {"by_sigma", 512, 1 / 4096.f, 32};

enum { RUN = 128 };

/* Neighbours mostly share a bin, so the cells are touched only where it changes. */
static INLINE void add_to_bins(const ErrorBins *bins, const float *values, float (*terms)[RUN],
                               int count, double *cells) {
    int places[RUN + 1];
    float per_log = bins->an_octave * (float)M_LOG2E, first = quick_log(bins->least);
    for (int i = 0; i < count; i++) {
        int place = (int)(per_log * (quick_log(values[i]) - first));
        places[i] = CLAMP(place, 0, bins->count - 1);
    }
    places[count] = -1;
    float pixels = 0, errors = 0;
    for (int i = 0; i < count; i++) {
        pixels += terms[ERROR_PIXELS][i];
        errors += terms[ERROR_LOG10][i];
        if (places[i + 1] != places[i]) {
            cells[2 * places[i]] += pixels;
            cells[2 * places[i] + 1] += errors;
            pixels = errors = 0;
        }
    }
}

KERNEL static void add_run(DepthErrors *errors, const float *truths, const float *guesses,
                           const float *sigmas, int count) {
    float terms[ERROR_KINDS][RUN] = {0}, cap = errors->cap, limit = errors->truth_limit;
    for (int i = 0; i < count; i++) {
        /* A pixel that does not count is scored as a perfect guess, and has no weight. */
        bool counts = (truths[i] > 0) & (truths[i] < limit);
        float capped = CLAMP(guesses[i], DEPTH_NEAREST, cap), weight = counts ? 1 : 0;
        float truth = counts ? truths[i] : 1, guess = counts ? capped : 1;
        float log_ratio = quick_log(guess / truth), ratio = MAX(guess / truth, truth / guess);
        float error = fabsf(log_ratio) * (float)M_LOG10E;
        terms[ERROR_REL][i] = fabsf(guess - truth) / truth;
        terms[ERROR_LOG10][i] = error;
        terms[ERROR_SQUARED][i] = (guess - truth) * (guess - truth);
        terms[ERROR_DELTA1][i] = ratio < 1.25f ? weight : 0;
        terms[ERROR_DELTA2][i] = ratio < 1.25f * 1.25f ? weight : 0;
        terms[ERROR_DELTA3][i] = ratio < 1.25f * 1.25f * 1.25f ? weight : 0;
        terms[ERROR_FALSE_SKY][i] = guesses[i] == INFINITY ? weight : 0;
        terms[ERROR_LOG_RATIO][i] = log_ratio;
        terms[ERROR_LOG_SQUARED][i] = log_ratio * log_ratio;
        terms[ERROR_PIXELS][i] = weight;
    }
    add_to_bins(&BY_DISTANCE, truths, terms, count, errors->by_distance);
    if (sigmas) {
        for (int i = 0; i < count; i++) {
            float weight = terms[ERROR_PIXELS][i];
            terms[ERROR_WITHIN_SIGMA][i] = terms[ERROR_LOG10][i] <= sigmas[i] ? weight : 0;
        }
        add_to_bins(&BY_SIGMA, sigmas, terms, count, errors->by_sigma);
    }
    for (int kind = 0; kind < ERROR_KINDS; kind++) {
        float lanes[LANES] = {0};
        for (int start = 0; start < RUN; start += LANES) {
#pragma omp simd
            for (int lane = 0; lane < LANES; lane++)
                lanes[lane] += terms[kind][start + lane];
        }
        errors->sums[kind] += sum_lanes(lanes);
    }
}

void depth_errors_add(DepthErrors *errors, const float *truths, const float *guesses,
                      const float *sigmas, size_t count) {
    for (size_t start = 0; start < count; start += RUN)
        add_run(errors, truths + start, guesses + start, sigmas ? sigmas + start : NULL,
                (int)MIN(count - start, RUN));
}
