#include "tasks/depth/score.h"

#include "base/numeric.h"
#include "image/resize.h"
#include "tasks/depth/enlarge.h"
#include "tasks/depth/errors.h"
#include "tasks/depth/point_figures.h"
#include "tasks/depth/protocol.h"
#include "tasks/depth/shape_figures.h"
#include "tasks/order/truth.h"

/* The figures that are means of the first kinds of error. */
static const char *const MEANS[] = {"rel",    "log10",  "rmse",     "delta1",
                                    "delta2", "delta3", "false_sky"};

bool depth_has_truth(const void *predictor, const Sample *sample, const ScoreSettings *settings) {
    (void)predictor, (void)settings;
    const Notes *notes = &sample->notes;
    return sample_has(sample, PART_DEPTH) || notes->point_count || !isnan(notes->mean_depth) ||
           (sample_has(sample, PART_SEGMENTS) && (notes->has_order || notes->sky.given));
}

/* The map on the protocol's grid; given a sample, as range along its rays. */
static const float *on_grid(Plane map, Size grid, const Sample *along_rays, Arena *arena) {
    map = plane_resize_nearest(map, grid.width, grid.height, arena);
    if (!along_rays)
        return map.values;
    Camera camera = along_rays->camera;
    float *ranges = NEW(arena, float, PIXELS(map));
    for (int y = 0, i = 0; y < grid.height; y++) {
        double down = (position_in(y, grid.height, along_rays->height) - camera.cy) / camera.fy;
        for (int x = 0; x < grid.width; x++, i++) {
            double right = (position_in(x, grid.width, along_rays->width) - camera.cx) / camera.fx;
            ranges[i] = map.values[i] * (float)sqrt(1 + right * right + down * down);
        }
    }
    return ranges;
}

static DepthErrors compare_maps(const Protocol *protocol, const Sample *sample, Plane truth,
                                const Prediction *prediction, Tally *tally, Arena *arena) {
    Size grid = {sample->width, sample->height};
    if (protocol->long_side)
        grid = grid.width > grid.height ? (Size){protocol->long_side, protocol->short_side}
                                        : (Size){protocol->short_side, protocol->long_side};
    const Sample *along_rays = protocol->along_ray ? sample : NULL;
    const float *truths = on_grid(truth, grid, along_rays, arena);
    const float *guesses = on_grid(prediction->depth, grid, along_rays, arena), *sigmas = NULL;
    DepthErrors errors = {protocol->cap, protocol->truth_limit,
                          .by_distance =
                              tally_cells(tally, BY_DISTANCE.name, 2 * BY_DISTANCE.count)};
    if (prediction->uncertainty.values) {
        sigmas = on_grid(prediction->uncertainty, grid, NULL, arena);
        errors.by_sigma = tally_cells(tally, BY_SIGMA.name, 2 * BY_SIGMA.count);
    }
    ScoredArea area = protocol_area(protocol, grid);
    long left = area.left, top = area.top, right = area.right, bottom = area.bottom;
    for (long start = top * grid.width + left; start < bottom * grid.width; start += grid.width)
        depth_errors_add(&errors, truths + start, guesses + start, sigmas ? sigmas + start : NULL,
                         right - left);
    if (errors.sums[ERROR_PIXELS] > 0) {
        long corner = top * grid.width + left;
        MapPair maps = {truths + corner,      guesses + corner, (int)(right - left),
                        (int)(bottom - top),  grid.width,       protocol->cap,
                        protocol->truth_limit};
        tally_observe(tally, "delta1_aligned", aligned_delta1(&maps, arena), 1);
        tally_observe(tally, "jump_f1", jump_f1(&maps, arena), 1);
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
    DepthErrors errors = compare_maps(protocol, sample, truth, prediction, tally, arena);
    double pixels = errors.sums[ERROR_PIXELS];
    if (pixels == 0)
        return true;
    double weight = protocol->pools_pixels ? pixels : 1, *means = errors.sums;
    for (int i = 0; i < ERROR_KINDS; i++)
        means[i] /= pixels;
    if (!protocol->pools_pixels)
        means[ERROR_SQUARED] = sqrt(means[ERROR_SQUARED]);
    for (size_t i = 0; i < COUNT_OF(MEANS); i++)
        tally_observe(tally, MEANS[i], weight * means[i], weight);
    tally_observe(tally, "scale_invariant",
                  sqrt(MAX(means[ERROR_LOG_SQUARED] - square(means[ERROR_LOG_RATIO]), 0)), 1);
    if (errors.by_sigma)
        tally_observe(tally, "within_sigma", pixels * means[ERROR_WITHIN_SIGMA], pixels);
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
    double level = count > 0 ? sum / count : logf(NO_CAP);
    tally_observe(tally, "scale_log10", fabs(level - log(mean_depth)) * M_LOG10E, 1);
}

static bool score_all(const ScoreSettings *settings, const Sample *sample,
                      const Prediction *prediction, Tally *tally, Arena *arena, Error *error) {
    const Notes *notes = &sample->notes;
    bool has_segments = sample_has(sample, PART_SEGMENTS);
    if (has_segments && notes->sky.given &&
        !score_sky(sample, prediction->depth, tally, arena, error))
        return false;
    if (sample_has(sample, PART_DEPTH))
        return score_map(protocol_of(settings), sample, prediction, tally, arena, error);
    score_points(notes, prediction->depth, NO_CAP, tally, arena);
    if (!isnan(notes->mean_depth) && settings->alignment == ALIGN_NONE)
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
    Arena scratch = {0};
    bool ok = score_all(settings, sample, prediction, tally, &scratch, error);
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
    double total = binned_pixels(bins, BY_SIGMA.count), before = 0, sum = 0;
    for (int bin = 0; bin < BY_SIGMA.count; before += bins[2 * bin++]) {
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
    static const char *const OTHERS[] = {
        "delta1_aligned", "jump_f1",     "scale_invariant", "points_order", "points_log10",
        "points_aligned", "scale_log10", "sky_iou",         "order",        "within_sigma"};
    const Protocol *protocol = protocol_of(settings);
    static const char *const ALIGNED[] = {[ALIGN_MEDIAN] = "median", "affine", "inverse"};
    if (settings->alignment != ALIGN_NONE)
        json_object_set_new(figures, "alignment", json_string(ALIGNED[settings->alignment]));
    if (tally_find(tally, BY_DISTANCE.name)) {
        json_t *terms = json_pack("{s:s, s:s, s:f, s:s}", "protocol", protocol->name, "crop",
                                  protocol->crop, "cap", protocol->cap, "averaging",
                                  protocol->pools_pixels ? "over all pixels" : "per image");
        json_object_update_new(figures, terms);
    }
    for (size_t i = 0; i < COUNT_OF(MEANS); i++) {
        double mean = tally_mean(tally, MEANS[i]);
        set_figure(figures, MEANS[i],
                   i == ERROR_SQUARED && protocol->pools_pixels ? sqrt(mean) : mean);
    }
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++)
        set_figure(figures, OTHERS[i], tally_mean(tally, OTHERS[i]));
    const double *bins = tally_find(tally, BY_SIGMA.name);
    if (bins)
        set_figure(figures, "sigma_error_ratio",
                   errors_between(bins, 2 / 3., 1) / errors_between(bins, 0, 1 / 3.));
}

/* The mean error in each bin that holds a fair share of the pixels. */
static void plot_bins(const Tally *tally, const ErrorBins *bins, const char *title,
                      const char *quantity, Arena *arena, PlotList *plots) {
    const double *cells = tally_find(tally, bins->name);
    if (!cells)
        return;
    double *x = NEW(arena, double, bins->count), *y = NEW(arena, double, bins->count);
    double fair = binned_pixels(cells, bins->count) / 2000;
    Plot plot = {title, quantity, "mean error (log10)", .x = x, .y = y};
    for (int bin = 0; bin < bins->count; bin++) {
        if (cells[2 * bin] > fair) {
            x[plot.count] = bins->least * exp2((bin + 0.5) / bins->an_octave);
            y[plot.count++] = cells[2 * bin + 1] / cells[2 * bin];
        }
    }
    PUSH(arena, *plots, plot);
}

void depth_plots(const Tally *tally, Arena *arena, PlotList *plots) {
    plot_bins(tally, &BY_DISTANCE, "Error by distance", "true depth (m)", arena, plots);
    plot_bins(tally, &BY_SIGMA, "Error by uncertainty", "predicted sigma (log10)", arena, plots);
}
