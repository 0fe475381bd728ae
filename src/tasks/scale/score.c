#include "tasks/scale/score.h"

#include "base/numeric.h"

#include <string.h>

/* A scatter is a counter that sorts points (x, y) into bins of x, and sums each bin. */
enum { BINS = 256, COUNT = 0, SUM_X, SUM_Y, FIELDS, CURVE_POINTS = 8, COVERAGE_STEPS = 20 };
static const double LEAST_LOG_SIGMA = -2.5, MOST_LOG_SIGMA = 0.5, LEAST_LEVEL = -2,
                    HIGHEST_LEVEL = 6;

/* `place` runs from 0 to 1 across the bins. */
static void scatter_add(Tally *tally, const char *name, double place, double x, double y) {
    size_t bin = (size_t)CLAMP(place * BINS, 0, BINS - 1);
    double *cells = tally_cells(tally, name, (size_t)BINS * FIELDS) + bin * FIELDS;
    cells[COUNT]++;
    cells[SUM_X] += x;
    cells[SUM_Y] += y;
}

/* The mean of a field over one of `parts` equal shares of the points, in the order of x. */
static double scatter_mean(const double *cells, int field, int part, int parts) {
    double total = 0, below = 0, sum = 0;
    for (int bin = 0; bin < BINS; bin++)
        total += cells[bin * FIELDS + COUNT];
    double from = total * part / parts, to = total * (part + 1) / parts;
    for (int bin = 0; bin < BINS; bin++, cells += FIELDS) {
        double inside = MIN(below + cells[COUNT], to) - MAX(below, from);
        if (inside > 0)
            sum += inside * cells[field] / cells[COUNT];
        below += cells[COUNT];
    }
    return sum / (to - from);
}

static void score_sigma(double miss, double sigma, Tally *tally) {
    tally_observe(tally, "within_sigma", miss < sigma, 1);
    scatter_add(tally, "by sigma",
                (log10(sigma) - LEAST_LOG_SIGMA) / (MOST_LOG_SIGMA - LEAST_LOG_SIGMA), sigma, miss);
    double coverage = erf(miss / sigma * M_SQRT1_2);
    tally_cells(tally, "coverage",
                COVERAGE_STEPS)[(int)MIN(coverage * COVERAGE_STEPS, COVERAGE_STEPS - 1)]++;
}

bool scale_score(const void *predictor, const Sample *sample, const Prediction *prediction,
                 const ScoreSettings *settings, Tally *tally, Error *error) {
    (void)predictor, (void)settings;
    double guess = json_number_value(json_object_get(prediction->json, "mean_depth")), truth;
    if (guess <= 0)
        return fail(error, "the predicted `mean_depth` must be a positive number");
    Arena scratch = {0};
    bool ok = sample_mean_depth(sample, &scratch, &truth, error);
    arena_free(&scratch);
    if (!ok)
        return false;
    double level = log10(guess), miss = fabs(level - log10(truth));
    tally_observe(tally, "log10", miss, 1);
    tally_observe(tally, "within_2x", miss < log10(2), 1);
    scatter_add(tally, "by level", (level - LEAST_LEVEL) / (HIGHEST_LEVEL - LEAST_LEVEL), level,
                log10(truth));
    double sigma = json_number_value(json_object_get(prediction->json, "sigma"));
    if (sigma > 0)
        score_sigma(miss, sigma, tally);
    const char *kind = json_string_value(json_object_get(prediction->json, "kind"));
    if (kind && sample->notes.kind != KIND_UNKNOWN)
        tally_observe(tally, "kind_accuracy",
                      strcmp(kind, scene_kind_name(sample->notes.kind)) == 0, 1);
    return true;
}

static double observations(const Tally *tally, const char *name) {
    const double *cells = tally_find(tally, name);
    return cells ? cells[1] : 0;
}

void scale_figures(const Tally *tally, const ScoreSettings *settings, json_t *figures) {
    (void)settings;
    static const char *const MEANS[] = {"log10", "within_2x", "within_sigma", "kind_accuracy"};
    for (size_t i = 0; i < COUNT_OF(MEANS); i++)
        if (observations(tally, MEANS[i]) > 0)
            json_object_set_new(figures, MEANS[i], json_real(tally_mean(tally, MEANS[i])));
    if (observations(tally, "within_sigma") >= 3) {
        const double *cells = tally_find(tally, "by sigma");
        double sure = scatter_mean(cells, SUM_Y, 0, 3), unsure = scatter_mean(cells, SUM_Y, 2, 3);
        if (sure > 0)
            json_object_set_new(figures, "sigma_ratio", json_real(unsure / sure));
    }
}

static void add_curve(const double *cells, Plot plot, Arena *arena, PlotList *plots) {
    if (!cells)
        return;
    double *x = NEW(arena, double, CURVE_POINTS), *y = NEW(arena, double, CURVE_POINTS);
    for (int i = 0; i < CURVE_POINTS; i++) {
        x[i] = scatter_mean(cells, SUM_X, i, CURVE_POINTS);
        y[i] = scatter_mean(cells, SUM_Y, i, CURVE_POINTS);
    }
    plot.count = CURVE_POINTS;
    plot.x = x;
    plot.y = y;
    PUSH(arena, *plots, plot);
}

void scale_plots(const Tally *tally, Arena *arena, PlotList *plots) {
    add_curve(
        tally_find(tally, "by level"),
        (Plot){"Truth by estimate", "estimate, log10 m", "mean truth, log10 m", .diagonal = true},
        arena, plots);
    add_curve(tally_find(tally, "by sigma"),
              (Plot){"Error by sigma", "sigma", "mean log10 error", .diagonal = false}, arena,
              plots);
    const double *counts = tally_find(tally, "coverage");
    if (!counts)
        return;
    double *x = NEW_ZERO(arena, double, COVERAGE_STEPS + 1),
           *y = NEW_ZERO(arena, double, COVERAGE_STEPS + 1);
    for (int i = 1; i <= COVERAGE_STEPS; i++) {
        x[i] = (double)i / COVERAGE_STEPS;
        y[i] = y[i - 1] + counts[i - 1] / observations(tally, "within_sigma");
    }
    PUSH(arena, *plots,
         (Plot){"Calibration of sigma", "share that an interval should hold", "share that it holds",
                COVERAGE_STEPS + 1, x, y, .diagonal = true});
}
