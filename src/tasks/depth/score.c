#include "tasks/depth/score.h"

#include "base/numeric.h"
#include "image/resize.h"
#include "tasks/depth/enlarge.h"
#include "tasks/order/truth.h"

#include <string.h>

typedef struct {
    const char *name, *crop;
    double left, top, right, bottom; /* the crop, as shares of the frame */
    float cap;                       /* of predictions, in metres */
    float truth_limit;               /* only nearer truths count */
    int long_side, short_side;       /* of the grid that is scored; 0 for the photograph's */
    bool along_ray, pools_pixels;
} Protocol;

static const Protocol PROTOCOLS[] = {
    {"whole", "none", 0, 0, 1, 1, 1e4f, INFINITY, 0, 0, false, false},
    {"nyu", "rows 45-470 and columns 41-600 of 640x480", 41 / 640., 45 / 480., 601 / 640.,
     471 / 480., 10, INFINITY, 0, 0, false, false},
    {"make3d-c1", "none; range along the ray at 460x345, where the truth is under 70 m", 0, 0, 1, 1,
     80, 70, 460, 345, true, true},
    {"make3d-c2", "none; range along the ray at 460x345", 0, 0, 1, 1, 80, INFINITY, 460, 345, true,
     true},
};

/* Means over the pixels of one image. */
enum { REL, LOG10, SQUARED, DELTA1, DELTA2, DELTA3, FALSE_SKY, LOG_RATIO, LOG_SQUARED, SUMS };
static const char *const MEANS[] = {"rel",    "log10",  "rmse",     "delta1",
                                    "delta2", "delta3", "false_sky"};

/* Pixels are binned by the logarithms of their true depth and of their sigma. A bin holds their
 * count and their errors in log10. */
enum { DISTANCE_BINS = 96, SIGMA_BINS = 512 };
static const float DISTANCE_BINS_AN_OCTAVE = 4, LEAST_DISTANCE = 1 / 128.f;
static const float SIGMA_BINS_AN_OCTAVE = 32, LEAST_SIGMA = 1 / 4096.f;

static const Protocol *protocol_of(const ScoreSettings *settings) {
    for (size_t i = 0; i < COUNT_OF(PROTOCOLS); i++)
        if (!settings->protocol || strcmp(settings->protocol, PROTOCOLS[i].name) == 0)
            return &PROTOCOLS[i];
    return NULL;
}

bool depth_has_truth(const void *predictor, const Sample *sample, const ScoreSettings *settings) {
    (void)predictor, (void)settings;
    const Notes *notes = &sample->notes;
    return sample_has(sample, PART_DEPTH) || !isnan(notes->mean_depth) ||
           (sample_has(sample, PART_SEGMENTS) && (notes->has_order || notes->sky.given));
}

static void add_to_bin(double *bins, int count, float place, double error) {
    int bin = place > 0 ? (int)MIN(place, (float)count - 1) : 0;
    bins[2 * bin]++;
    bins[2 * bin + 1] += error;
}

typedef struct {
    double pixels, sums[SUMS], within_sigma;
    double *by_distance, *by_sigma;
} Errors;

static void add_pixel(Errors *errors, float truth, float guess, const float *sigma, float cap) {
    errors->pixels++;
    errors->sums[FALSE_SKY] += guess == INFINITY;
    guess = CLAMP(guess, DEPTH_NEAREST, cap);
    float log_ratio = logf(guess / truth), error = fabsf(log_ratio) * (float)M_LOG10E;
    float ratio = MAX(guess / truth, truth / guess);
    errors->sums[REL] += fabsf(guess - truth) / truth;
    errors->sums[LOG10] += error;
    errors->sums[SQUARED] += square(guess - truth);
    errors->sums[DELTA1] += ratio < 1.25f;
    errors->sums[DELTA2] += ratio < 1.25f * 1.25f;
    errors->sums[DELTA3] += ratio < 1.25f * 1.25f * 1.25f;
    errors->sums[LOG_RATIO] += log_ratio;
    errors->sums[LOG_SQUARED] += square(log_ratio);
    add_to_bin(errors->by_distance, DISTANCE_BINS,
               DISTANCE_BINS_AN_OCTAVE * log2f(truth / LEAST_DISTANCE), error);
    if (sigma) {
        errors->within_sigma += error <= *sigma;
        add_to_bin(errors->by_sigma, SIGMA_BINS, SIGMA_BINS_AN_OCTAVE * log2f(*sigma / LEAST_SIGMA),
                   error);
    }
}

static Errors compare_maps(const Protocol *protocol, const Sample *sample, Plane truth,
                           const Prediction *prediction, Tally *tally, Arena *arena) {
    int width = sample->width, height = sample->height;
    if (protocol->long_side) {
        width = sample->width > sample->height ? protocol->long_side : protocol->short_side;
        height = protocol->long_side + protocol->short_side - width;
    }
    truth = plane_resize_nearest(truth, width, height, arena);
    const float *guess = plane_resize_nearest(prediction->depth, width, height, arena).values;
    const float *sigma = NULL;
    Errors errors = {.by_distance = tally_cells(tally, "by_distance", 2 * DISTANCE_BINS)};
    if (prediction->uncertainty.values) {
        sigma = plane_resize_nearest(prediction->uncertainty, width, height, arena).values;
        errors.by_sigma = tally_cells(tally, "by_sigma", 2 * SIGMA_BINS);
    }
    Camera camera = sample->camera;
    long left = lround(protocol->left * width), right = lround(protocol->right * width);
    for (long y = lround(protocol->top * height); y < lround(protocol->bottom * height); y++) {
        for (long x = left; x < right; x++) {
            size_t i = (size_t)y * width + x;
            float stretch = 1;
            if (protocol->along_ray)
                stretch = (float)sqrt(
                    1 + square((position_in(x, width, sample->width) - camera.cx) / camera.fx) +
                    square((position_in(y, height, sample->height) - camera.cy) / camera.fy));
            if (truth.values[i] > 0 && stretch * truth.values[i] < protocol->truth_limit)
                add_pixel(&errors, stretch * truth.values[i], stretch * guess[i],
                          sigma ? sigma + i : NULL, protocol->cap);
        }
    }
    return errors;
}

static bool score_map(const Protocol *protocol, const Sample *sample, const Prediction *prediction,
                      Tally *tally, Arena *arena, Error *error) {
    Plane truth;
    if (protocol->along_ray && sample->camera.source == FOCAL_UNKNOWN)
        return fail(error, "%s: the protocol %s scores range along the ray, which needs fx and fy",
                    sample->files[PART_PHOTO].name, protocol->name);
    if (!sample_depth(sample, arena, &truth, error))
        return false;
    Errors errors = compare_maps(protocol, sample, truth, prediction, tally, arena);
    if (errors.pixels == 0)
        return true;
    double weight = protocol->pools_pixels ? errors.pixels : 1, *means = errors.sums;
    for (int i = 0; i < SUMS; i++)
        means[i] /= errors.pixels;
    if (!protocol->pools_pixels)
        means[SQUARED] = sqrt(means[SQUARED]);
    for (size_t i = 0; i < COUNT_OF(MEANS); i++)
        tally_observe(tally, MEANS[i], weight * means[i], weight);
    tally_observe(tally, "scale_invariant",
                  sqrt(MAX(means[LOG_SQUARED] - square(means[LOG_RATIO]), 0)), 1);
    if (errors.by_sigma)
        tally_observe(tally, "within_sigma", errors.within_sigma, errors.pixels);
    return true;
}

static bool score_sky(const Sample *sample, Plane guess, Tally *tally, Arena *arena, Error *error) {
    LabelMap segments;
    if (!sample_segments(sample, arena, &segments, error))
        return false;
    IdList sky = sample->notes.sky;
    double both = 0, either = 0;
    for (size_t i = 0; i < PIXELS(guess); i++) {
        bool truth = false, guessed = guess.values[i] == INFINITY;
        for (size_t k = 0; k < sky.count; k++)
            truth |= segments.ids[i] == sky.ids[k];
        both += truth && guessed;
        either += (truth || guessed) && segments.ids[i] != sample->notes.void_id;
    }
    tally_observe(tally, "sky_iou", both, either);
    return true;
}

static void score_level(double mean_depth, Plane guess, Tally *tally) {
    double sum = 0, count = 0;
    for (size_t i = 0; i < PIXELS(guess); i++) {
        if (guess.values[i] < INFINITY) {
            sum += logf(guess.values[i]);
            count++;
        }
    }
    double level = count > 0 ? sum / count : logf(PROTOCOLS[0].cap);
    tally_observe(tally, "scale_log10", fabs(level - log(mean_depth)) * M_LOG10E, 1);
}

static bool check_map(const Sample *sample, Plane map, const char *what, Error *error) {
    if (map.width != sample->width || map.height != sample->height)
        return fail(error, "%s: the predicted %s is %dx%d, but the photograph is %dx%d",
                    sample->key, what, map.width, map.height, sample->width, sample->height);
    bool positive = true;
    for (size_t i = 0; i < PIXELS(map); i++)
        positive &= map.values[i] > 0;
    return positive || fail(error, "%s: a predicted %s is not positive", sample->key, what);
}

static bool score_all(const Protocol *protocol, const Sample *sample, const Prediction *prediction,
                      Tally *tally, Arena *arena, Error *error) {
    const Notes *notes = &sample->notes;
    bool has_segments = sample_has(sample, PART_SEGMENTS);
    if (has_segments && notes->sky.given &&
        !score_sky(sample, prediction->depth, tally, arena, error))
        return false;
    if (sample_has(sample, PART_DEPTH))
        return score_map(protocol, sample, prediction, tally, arena, error);
    if (!isnan(notes->mean_depth))
        score_level(notes->mean_depth, prediction->depth, tally);
    if (has_segments && notes->has_order) {
        size_t right, pairs;
        if (!order_agreement(sample, prediction->depth, arena, &right, &pairs, error))
            return false;
        tally_observe(tally, "order", (double)right, (double)pairs);
    }
    return true;
}

bool depth_score(const void *predictor, const Sample *sample, const Prediction *prediction,
                 const ScoreSettings *settings, Tally *tally, Error *error) {
    (void)predictor;
    const Protocol *protocol = protocol_of(settings);
    if (!protocol)
        return fail_usage(error, "there is no protocol '%s'; choose from " DEPTH_PROTOCOLS,
                          settings->protocol);
    if (!check_map(sample, prediction->depth, "depth", error) ||
        (prediction->uncertainty.values &&
         !check_map(sample, prediction->uncertainty, "uncertainty", error)))
        return false;
    Arena scratch = {0};
    bool ok = score_all(protocol, sample, prediction, tally, &scratch, error);
    arena_free(&scratch);
    return ok;
}

static double binned_pixels(const double *bins, int count) {
    double total = 0;
    for (int bin = 0; bin < count; bin++)
        total += bins[2 * bin];
    return total;
}

/* The errors of the pixels whose rank by sigma is between two shares of them all. */
static double errors_between(const double *bins, double from, double to) {
    double total = binned_pixels(bins, SIGMA_BINS), before = 0, sum = 0;
    for (int bin = 0; bin < SIGMA_BINS; before += bins[2 * bin++]) {
        double inside = MIN(before + bins[2 * bin], to * total) - MAX(before, from * total);
        if (inside > 0)
            sum += bins[2 * bin + 1] * inside / bins[2 * bin];
    }
    return sum;
}

static void set_figure(json_t *figures, const char *name, double value) {
    if (isfinite(value))
        json_object_set_new(figures, name, json_real(value));
}

void depth_figures(const Tally *tally, const ScoreSettings *settings, json_t *figures) {
    static const char *const OTHERS[] = {"scale_invariant", "scale_log10", "sky_iou", "order",
                                         "within_sigma"};
    const Protocol *protocol = protocol_of(settings);
    if (!protocol)
        return;
    if (tally_find(tally, "by_distance")) {
        json_t *terms = json_pack("{s:s, s:s, s:f, s:s}", "protocol", protocol->name, "crop",
                                  protocol->crop, "cap", protocol->cap, "averaging",
                                  protocol->pools_pixels ? "over all pixels" : "per image");
        json_object_update_new(figures, terms);
    }
    for (size_t i = 0; i < COUNT_OF(MEANS); i++) {
        double mean = tally_mean(tally, MEANS[i]);
        set_figure(figures, MEANS[i], i == SQUARED && protocol->pools_pixels ? sqrt(mean) : mean);
    }
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++)
        set_figure(figures, OTHERS[i], tally_mean(tally, OTHERS[i]));
    const double *bins = tally_find(tally, "by_sigma");
    if (bins)
        set_figure(figures, "sigma_error_ratio",
                   errors_between(bins, 2 / 3., 1) / errors_between(bins, 0, 1 / 3.));
}

/* The mean error in each bin that holds a fair share of the pixels. */
static Plot plot_bins(Plot plot, const double *bins, int count, double least, double an_octave,
                      Arena *arena) {
    double *x = NEW(arena, double, count), *y = NEW(arena, double, count);
    double fair = binned_pixels(bins, count) / 2000;
    for (int bin = 0; bin < count; bin++) {
        if (bins[2 * bin] > fair) {
            x[plot.count] = least * exp2((bin + 0.5) / an_octave);
            y[plot.count++] = bins[2 * bin + 1] / bins[2 * bin];
        }
    }
    plot.x = x;
    plot.y = y;
    return plot;
}

void depth_plots(const Tally *tally, Arena *arena, PlotList *plots) {
    Plot plot = {
        .title = "Error by distance", .x_label = "true depth (m)", .y_label = "mean error (log10)"};
    const double *bins = tally_find(tally, "by_distance");
    if (bins)
        PUSH(arena, *plots,
             plot_bins(plot, bins, DISTANCE_BINS, LEAST_DISTANCE, DISTANCE_BINS_AN_OCTAVE, arena));
    plot.title = "Error by uncertainty";
    plot.x_label = "predicted sigma (log10)";
    bins = tally_find(tally, "by_sigma");
    if (bins)
        PUSH(arena, *plots,
             plot_bins(plot, bins, SIGMA_BINS, LEAST_SIGMA, SIGMA_BINS_AN_OCTAVE, arena));
}
