#include "tasks/order/score.h"

#include "base/numeric.h"
#include "regions/covering.h"
#include "tasks/depth/conform.h"
#include "tasks/order/answer.h"
#include "tasks/order/truth.h"
#include "tasks/order/view.h"

#include <float.h>

/* The fine bins place the thirds; the calibration error takes them a hundred at a time. */
enum { FINE_BINS = 1000, BINS = 10 };
enum { PAIRS, CORRECT, CLAIMED, BIN_CELLS };

bool order_conform(const void *predictor, const Sample *sample, const ScoreSettings *settings,
                   Arena *arena, Prediction *prediction, Error *error) {
    (void)predictor;
    if (prediction->json)
        return true;
    LabelMap mask;
    if (!relative_map_conform(sample, arena, prediction, error) ||
        !sample_segments(sample, arena, &mask, error))
        return false;
    SegmentGraph graph = mask_graph(mask, sample->notes.void_id, arena);
    const double *medians = segment_medians(&graph, prediction->depth, arena);
    double sign = settings->alignment == ALIGN_INVERSE ? -1 : 1;
    json_t *segments = json_keep(arena, json_array());
    for (int i = 0; i < graph.segment_count; i++)
        json_array_append_new(segments, json_pack("{s:i, s:f}", "id", graph.segments[i].id, "layer",
                                                  sign * fmin(medians[i], FLT_MAX)));
    prediction->json = json_keep(arena, json_pack("{s:O}", "segments", segments));
    return true;
}

static bool read_guess(const Prediction *prediction, SegmentGraph graph, int32_t void_id,
                       Arena *arena, Answer *guess, Error *error) {
    return answer_read(prediction->json, graph, void_id, arena, guess, error) ||
           fail_in(error, "%s", prediction->source);
}

static void score_pairs(const Answer *answer, PairList pairs, Tally *tally) {
    const Ordering *ordering = &answer->ordering;
    for (size_t i = 0; i < pairs.count; i++) {
        OrderedPair pair = pairs.items[i];
        bool correct = answer_puts_in_front(answer, pair.front, pair.behind);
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
        return fail(error, "%s: its seg.png is %dx%d, and the photograph %dx%d", prediction->source,
                    segments.width, segments.height, mask.width, mask.height);
    Answer answer;
    if (!read_guess(prediction, segment_graph(segments, NO_VOID, arena), NO_VOID, arena, &answer,
                    error))
        return false;
    Ordering guess = answer_layered(&answer, arena);
    if (sample_has(sample, PART_DEPTH)) {
        double *depths;
        if (!segment_depths(sample, &guess.graph, LEAST_SHARE * (double)PIXELS(segments), arena,
                            &depths, error))
            return false;
        score_pairs(&answer, pairs_by_depth(&guess.graph, depths, arena), tally);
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
    SegmentGraph graph = mask_graph(mask, sample->notes.void_id, arena);
    PairList pairs;
    Answer guess;
    if (!true_pairs(sample, &graph, arena, &pairs, error) ||
        !read_guess(prediction, graph, sample->notes.void_id, arena, &guess, error))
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
