#include "tasks/order/score.h"

#include "base/numeric.h"
#include "regions/covering.h"
#include "tasks/order/answer.h"
#include "tasks/order/truth.h"

/* The fine bins place the thirds; the calibration error takes them a hundred at a time. */
enum { FINE_BINS = 1000, BINS = 10 };
enum { PAIRS, CORRECT, CLAIMED, BIN_CELLS };

static void score_pairs(const Ordering *ordering, PairList pairs, Tally *tally) {
    for (size_t i = 0; i < pairs.count; i++) {
        OrderedPair pair = pairs.items[i];
        bool correct = ordering->layers[pair.front] < ordering->layers[pair.behind];
        tally_observe(tally, "accuracy", correct, 1);
        float confidence =
            ordering->confidences[graph_find_contact(&ordering->graph, pair.front, pair.behind)];
        if (isnan(confidence))
            continue;
        double *bin = tally_cells(tally, "confidences", (size_t)FINE_BINS * BIN_CELLS) +
                      (size_t)MIN((int)(confidence * FINE_BINS), FINE_BINS - 1) * BIN_CELLS;
        bin[PAIRS]++;
        bin[CORRECT] += correct;
        bin[CLAIMED] += confidence;
    }
}

static bool score_automatic(const Sample *sample, const Prediction *prediction, LabelMap mask,
                            Tally *tally, Error *error) {
    Arena *arena = tally->arena;
    LabelMap segments = prediction->segments;
    if (segments.width != mask.width || segments.height != mask.height)
        return fail(error, "the predicted segments are %dx%d, and the photograph %dx%d",
                    segments.width, segments.height, mask.width, mask.height);
    Ordering guess;
    if (!answer_read(prediction->json, segment_graph(segments, NO_VOID, arena), arena, &guess,
                     error))
        return false;
    if (sample_has(sample, PART_DEPTH)) {
        double *depths;
        if (!segment_depths(sample, &guess.graph, LEAST_SHARE * (double)PIXELS(segments), arena,
                            &depths, error))
            return false;
        score_pairs(&guess, pairs_by_depth(&guess.graph, depths, arena), tally);
    }
    double covering = segment_covering(mask, sample->notes.void_id, segments, arena);
    if (!isnan(covering))
        tally_observe(tally, "covering", covering, 1);
    Plane layers = plane_new(arena, mask.width, mask.height);
    for (size_t i = 0; i < PIXELS(layers); i++)
        layers.values[i] = (float)guess.layers[guess.graph.map.ids[i]];
    size_t right, pairs;
    if (!order_agreement(sample, layers, arena, &right, &pairs, error))
        return false;
    tally_observe(tally, "transfer", (double)right, (double)pairs);
    return true;
}

bool order_score(const void *predictor, const Sample *sample, const Prediction *prediction,
                 const ScoreSettings *settings, Tally *tally, Error *error) {
    (void)predictor, (void)settings;
    Arena *arena = tally->arena;
    LabelMap mask;
    if (!sample_segments(sample, arena, &mask, error))
        return false;
    if (answer_is_automatic(prediction->json))
        return score_automatic(sample, prediction, mask, tally, error);
    SegmentGraph graph = segment_graph(mask, sample->notes.void_id, arena);
    PairList pairs;
    Ordering guess;
    if (!true_pairs(sample, &graph, arena, &pairs, error) ||
        !answer_read(prediction->json, graph, arena, &guess, error))
        return false;
    score_pairs(&guess, pairs, tally);
    return true;
}

/* Returns the number of pairs. */
static double merge_bins(const double *fine, double bins[BINS][BIN_CELLS]) {
    double pairs = 0;
    for (size_t i = 0; i < FINE_BINS; i++) {
        for (int cell = 0; cell < BIN_CELLS; cell++)
            bins[i * BINS / FINE_BINS][cell] += fine[i * BIN_CELLS + cell];
        pairs += fine[i * BIN_CELLS + PAIRS];
    }
    return pairs;
}

static double error_of_third(const double *fine, double pairs, bool most_confident) {
    double wanted = pairs / 3, errors = 0;
    for (size_t i = 0; i < FINE_BINS && wanted > 0; i++) {
        const double *bin = fine + (most_confident ? FINE_BINS - 1 - i : i) * BIN_CELLS;
        double taken = fmin(wanted, bin[PAIRS]);
        errors += taken > 0 ? taken * (1 - bin[CORRECT] / bin[PAIRS]) : 0;
        wanted -= taken;
    }
    return errors / (pairs / 3);
}

static void set_figure(json_t *figures, const char *name, double value) {
    if (!isnan(value))
        json_object_set_new(figures, name, json_real(value));
}

void order_figures(const Tally *tally, const ScoreSettings *settings, json_t *figures) {
    (void)settings;
    static const char *const MEANS[] = {"accuracy", "transfer", "covering"};
    for (size_t i = 0; i < COUNT_OF(MEANS); i++)
        set_figure(figures, MEANS[i], tally_mean(tally, MEANS[i]));
    const double *fine = tally_find(tally, "confidences");
    if (!fine)
        return;
    double bins[BINS][BIN_CELLS] = {0}, pairs = merge_bins(fine, bins), miss = 0;
    for (int i = 0; i < BINS; i++)
        miss += fabs(bins[i][CORRECT] - bins[i][CLAIMED]);
    set_figure(figures, "calibration_error", miss / pairs);
    set_figure(figures, "error_surest_third", error_of_third(fine, pairs, true));
    set_figure(figures, "error_least_sure_third", error_of_third(fine, pairs, false));
}

void order_plots(const Tally *tally, Arena *arena, PlotList *plots) {
    const double *fine = tally_find(tally, "confidences");
    if (!fine)
        return;
    double bins[BINS][BIN_CELLS] = {0};
    merge_bins(fine, bins);
    double *x = NEW(arena, double, BINS), *y = NEW(arena, double, BINS);
    size_t count = 0;
    for (int i = 0; i < BINS; i++)
        if (bins[i][PAIRS] > 0) {
            x[count] = bins[i][CLAIMED] / bins[i][PAIRS];
            y[count++] = bins[i][CORRECT] / bins[i][PAIRS];
        }
    PUSH(arena, *plots,
         (Plot){"Calibration", "confidence", "share correct", count, x, y, .diagonal = true});
}
