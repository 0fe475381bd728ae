#include "tasks/edges/score.h"

#include "base/numeric.h"
#include "regions/covering.h"
#include "regions/lines.h"

#include <string.h>

enum { LEVELS = 256, THINNING_ROUNDS = 3 };
static const double REACH = 0.0075;

typedef struct {
    BytePlane lines, near_truth;
    int radius;
    const int *half_widths; /* of the disc's rows, from its middle one outward */
} Matching;

/* Marks the disc round a true pixel, and returns the highest belief within it. */
static uint8_t match(const Matching *matching, int x, int y) {
    BytePlane lines = matching->lines;
    uint8_t best = 0;
    int last = MIN(y + matching->radius, lines.height - 1);
    for (int row = MAX(y - matching->radius, 0); row <= last; row++) {
        int half = matching->half_widths[row > y ? row - y : y - row];
        size_t start = (size_t)row * lines.width + MAX(x - half, 0);
        size_t end = (size_t)row * lines.width + MIN(x + half + 1, lines.width);
        memset(matching->near_truth.values + start, 1, end - start);
        for (size_t i = start; i < end; i++)
            best = MAX(best, lines.values[i]);
    }
    return best;
}

static const int *disc_half_widths(double reach, Arena *arena) {
    int *half_widths = NEW_ZERO(arena, int, (int)reach + 1);
    for (int y = 0; y <= (int)reach; y++)
        while (hypot(half_widths[y] + 1, y) <= reach)
            half_widths[y]++;
    return half_widths;
}

static void count_matches(LabelMap truth, int32_t void_id, BytePlane belief, Tally *tally,
                          Arena *arena) {
    int width = truth.width, height = truth.height;
    double reach = REACH * hypot(width, height);
    BytePlane is_void = byte_plane_new(arena, width, height);
    for (size_t i = 0; i < PIXELS(truth); i++)
        is_void.values[i] = truth.ids[i] == void_id;
    const uint8_t *unjudged = widen_square(is_void, (int)reach, arena).values;
    BytePlane lines = {width, height, NEW_COPY(arena, uint8_t, belief.values, PIXELS(truth))};
    thin_lines(lines, THINNING_ROUNDS, arena);
    for (size_t i = 0; i < PIXELS(truth); i++)
        lines.values[i] = unjudged[i] ? 0 : lines.values[i];
    Matching matching = {lines,
                         {width, height, NEW_ZERO(arena, uint8_t, PIXELS(truth))},
                         (int)reach,
                         disc_half_widths(reach, arena)};
    double *found = tally_cells(tally, "found", LEVELS);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            const int32_t *id = truth.ids + (size_t)y * width + x;
            if (((x + 1 < width && *id != id[1]) || (y + 1 < height && *id != id[width])) &&
                !unjudged[id - truth.ids])
                found[match(&matching, x, y)]++;
        }
    double *claimed = tally_cells(tally, "claimed", LEVELS);
    double *correct = tally_cells(tally, "correct", LEVELS);
    for (size_t i = 0; i < PIXELS(truth); i++)
        if (lines.values[i]) {
            claimed[lines.values[i]]++;
            correct[lines.values[i]] += matching.near_truth.values[i];
        }
}

static bool check_size(const char *what, int width, int height, LabelMap truth, Error *error) {
    return (width == truth.width && height == truth.height) ||
           fail(error, "the predicted %s are %dx%d, but the photograph is %dx%d", what, width,
                height, truth.width, truth.height);
}

bool edges_score(const void *predictor, const Sample *sample, const Prediction *prediction,
                 const ScoreSettings *settings, Tally *tally, Error *error) {
    (void)predictor, (void)settings;
    LabelMap truth, guess = prediction->segments;
    if (!sample_segments(sample, tally->arena, &truth, error) ||
        !check_size("edges", prediction->edges.width, prediction->edges.height, truth, error))
        return false;
    count_matches(truth, sample->notes.void_id, prediction->edges, tally, tally->arena);
    if (!guess.ids)
        return true;
    if (!check_size("segments", guess.width, guess.height, truth, error))
        return false;
    double covering = segment_covering(truth, sample->notes.void_id, guess, tally->arena);
    if (!isnan(covering))
        tally_observe(tally, "covering", covering, 1);
    return true;
}

typedef struct {
    size_t count;
    double recall[LEVELS], precision[LEVELS];
} Curve;

/* A point for each level that is claimed, from the highest down. False without true boundaries. */
static bool trace_curve(const Tally *tally, Curve *curve) {
    const double *found = tally_find(tally, "found"), *claimed = tally_find(tally, "claimed");
    const double *correct = tally_find(tally, "correct");
    if (!found)
        return false;
    double truths = 0, all_found = 0, all_claimed = 0, all_correct = 0;
    for (int level = 0; level < LEVELS; level++)
        truths += found[level];
    curve->count = 0;
    for (int level = LEVELS - 1; truths > 0 && level > 0; level--) {
        if (claimed[level] == 0)
            continue;
        all_found += found[level];
        all_claimed += claimed[level];
        all_correct += correct[level];
        curve->recall[curve->count] = all_found / truths;
        curve->precision[curve->count++] = all_correct / all_claimed;
    }
    return truths > 0;
}

void edges_figures(const Tally *tally, const ScoreSettings *settings, json_t *figures) {
    (void)settings;
    Curve curve;
    if (trace_curve(tally, &curve)) {
        double area = 0, best = 0;
        for (size_t i = 0; i < curve.count; i++) {
            double precision = curve.precision[i], recall = curve.recall[i];
            area += precision * (recall - (i ? curve.recall[i - 1] : 0));
            best = fmax(best, 2 * precision * recall / fmax(precision + recall, 1e-9));
        }
        json_object_set_new(figures, "ap", json_real(area));
        json_object_set_new(figures, "f", json_real(best));
    }
    if (!isnan(tally_mean(tally, "covering")))
        json_object_set_new(figures, "covering", json_real(tally_mean(tally, "covering")));
}

void edges_plots(const Tally *tally, Arena *arena, PlotList *plots) {
    Curve *curve = NEW(arena, Curve, 1);
    if (trace_curve(tally, curve) && curve->count)
        PUSH(arena, *plots,
             (Plot){.title = "Precision and recall of the boundaries",
                    .x_label = "recall",
                    .y_label = "precision",
                    .count = curve->count,
                    .x = curve->recall,
                    .y = curve->precision});
}
