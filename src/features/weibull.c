#include "features/weibull.h"

#include "base/numeric.h"
#include "image/filter.h"
#include "image/resize.h"

#include <string.h>

enum { GRID = 4, BINS = 256, BIN_SHIFT = 20, SEARCH_STEPS = 16 };
static const float SIGMA = 3, LEAST_MAGNITUDE = 0x1p-10f;
static const double LEAST_GAMMA = 0.2, MOST_GAMMA = 4;

/* The occupied bins: the share of the values in each, and the logarithm of their mean. */
typedef struct {
    int count;
    float share[BINS], log_mean[BINS];
} Histogram;

/* A float's exponent and its first three bits of mantissa. */
static uint32_t eighth_octave(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits >> BIN_SHIFT;
}

static Histogram make_histogram(const float *values, size_t count) {
    float counts[BINS] = {0}, sums[BINS] = {0};
    for (size_t i = 0; i < count; i++) {
        float magnitude = MAX(fabsf(values[i]), LEAST_MAGNITUDE);
        uint32_t bin = MIN(eighth_octave(magnitude) - eighth_octave(LEAST_MAGNITUDE), BINS - 1);
        counts[bin]++;
        sums[bin] += magnitude;
    }
    Histogram histogram = {0};
    for (int bin = 0; bin < BINS; bin++) {
        if (counts[bin] > 0) {
            histogram.share[histogram.count] = counts[bin] / (float)count;
            histogram.log_mean[histogram.count++] = logf(sums[bin] / counts[bin]);
        }
    }
    return histogram;
}

static double best_log_beta(const Histogram *histogram, double gamma) {
    double moment = 0;
    for (int i = 0; i < histogram->count; i++)
        moment += histogram->share[i] * expf((float)gamma * histogram->log_mean[i]);
    return log(moment) / gamma;
}

static double log_likelihood(const Histogram *histogram, double log_gamma) {
    double gamma = exp(log_gamma);
    int sign;
    return log_gamma - (log_gamma + 1) / gamma - lgamma_r(1 / gamma, &sign) -
           best_log_beta(histogram, gamma);
}

/* A golden-section search on ln gamma. `best` lies between the ends, nearer to `near`. */
Weibull weibull_fit(const float *values, size_t count) {
    const double golden = (3 - sqrt(5)) / 2;
    Histogram histogram = make_histogram(values, count);
    double near = log(LEAST_GAMMA), far = log(MOST_GAMMA), best = near + golden * (far - near);
    double highest = log_likelihood(&histogram, best);
    for (int step = 0; step < SEARCH_STEPS; step++) {
        double trial = best + golden * (far - best), height = log_likelihood(&histogram, trial);
        if (height > highest) {
            near = best;
            best = trial;
            highest = height;
        } else {
            far = near;
            near = trial;
        }
    }
    return (Weibull){exp(best_log_beta(&histogram, exp(best))), exp(best)};
}

static float *fit_grid(Plane derivative, float *features, Arena *scratch) {
    size_t side = derivative.width / GRID;
    float *cell = NEW(scratch, float, side *side);
    for (size_t top = 0; top < GRID * side; top += side) {
        for (size_t left = 0; left < GRID * side; left += side) {
            for (size_t y = 0; y < side; y++)
                memcpy(cell + y * side, derivative.values + (top + y) * derivative.width + left,
                       side * sizeof *cell);
            Weibull fit = weibull_fit(cell, side * side);
            *features++ = (float)log(fit.beta);
            *features++ = (float)log(fit.gamma);
        }
    }
    return features;
}

void weibull_features(Plane grey, int levels, float *features, Arena *scratch) {
    for (int level = 0; level < levels; level++) {
        grey = plane_resize(grey, WEIBULL_SIDE >> level, WEIBULL_SIDE >> level, scratch);
        Plane along_x, along_y;
        plane_gradient(plane_blur(grey, SIGMA, scratch), scratch, &along_x, &along_y);
        features = fit_grid(along_y, fit_grid(along_x, features, scratch), scratch);
    }
}
