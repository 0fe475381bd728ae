#include "tasks/stage/score.h"

#include "base/numeric.h"
#include "tasks/scene/classes.h"

#include <stdlib.h>
#include <string.h>

/* A pair's counter is named by the truth, a byte that UTF-8 never holds, and the guess. */
#define BETWEEN "\xff"
enum { CONFIDENCE_BINS = 10, COUNT = 0, CONFIDENCE, HITS, FIELDS };
static const double LEAST_CHANCE = 1e-6;

bool stage_score(const char *truth, const json_t *answer, Tally *tally, Error *error) {
    const char *guess = json_string_value(json_object_get(answer, "stage"));
    if (!guess)
        return fail(error, "the predicted `stage` must be a text");
    bool hit = strcmp(guess, truth) == 0;
    tally_observe(tally, "accuracy", hit, 1);
    tally_cells(tally, arena_printf(tally->arena, "%s" BETWEEN "%s", truth, guess), 1)[0]++;
    const json_t *scores = json_object_get(answer, "scores");
    double confidence = json_number_value(json_object_get(scores, guess));
    if (confidence <= 0 || confidence > 1)
        return true;
    double chance = json_number_value(json_object_get(scores, truth));
    tally_observe(tally, "log_loss", -log(CLAMP(chance, LEAST_CHANCE, 1)), 1);
    size_t bin = (size_t)MIN(confidence * CONFIDENCE_BINS, CONFIDENCE_BINS - 1);
    double *cells =
        tally_cells(tally, "by confidence", (size_t)CONFIDENCE_BINS * FIELDS) + bin * FIELDS;
    cells[COUNT]++;
    cells[CONFIDENCE] += confidence;
    cells[HITS] += hit;
    return true;
}

/* {truth: {guess: count}}, without the zeros. */
static json_t *confusion_table(const Tally *tally, Arena *arena) {
    json_t *table = json_keep(arena, json_object());
    for (size_t i = 0; i < tally->counters.count; i++) {
        const Counter *counter = &tally->counters.items[i];
        const char *between = strstr(counter->name, BETWEEN);
        if (!between)
            continue;
        const char *truth =
            arena_printf(arena, "%.*s", (int)(between - counter->name), counter->name);
        if (!json_object_get(table, truth))
            json_object_set_new(table, truth, json_object());
        json_object_set_new(json_object_get(table, truth), between + 1,
                            json_integer(llround(counter->cells[0])));
    }
    return table;
}

static void add_class_figures(json_t *table, double total, json_t *figures) {
    json_t *recalls = json_object(), *row, *count;
    const char *truth, *guess;
    double classes = (double)json_object_size(table), mean_recall = 0, largest = 0;
    json_object_foreach (table, truth, row) {
        double size = 0;
        json_object_foreach (row, guess, count)
            size += json_number_value(count);
        double recall = json_number_value(json_object_get(row, truth)) / size;
        json_object_set_new(recalls, truth, json_real(recall));
        mean_recall += recall / classes;
        largest = MAX(largest, size);
    }
    json_object_update_new(figures,
                           json_pack("{s:f, s:f, s:f, s:o, s:O}", "mean_recall", mean_recall,
                                     "chance", 1 / classes, "majority", largest / total, "recall",
                                     recalls, "confusion", table));
}

void stage_figures(const Tally *tally, const ScoreSettings *settings, json_t *figures) {
    (void)settings;
    const double *hits = tally_find(tally, "accuracy"), *bins = tally_find(tally, "by confidence");
    if (!hits)
        return;
    json_object_set_new(figures, "accuracy", json_real(tally_mean(tally, "accuracy")));
    if (bins) {
        double gap = 0;
        for (int bin = 0; bin < CONFIDENCE_BINS; bin++)
            gap += fabs(bins[bin * FIELDS + CONFIDENCE] - bins[bin * FIELDS + HITS]);
        json_object_set_new(figures, "log_loss", json_real(tally_mean(tally, "log_loss")));
        json_object_set_new(figures, "calibration_error",
                            json_real(gap / tally_find(tally, "log_loss")[1]));
    }
    if (hits[1] < 2) /* of one sample, the rest would only repeat the accuracy */
        return;
    Arena scratch = {0};
    add_class_figures(confusion_table(tally, &scratch), hits[1], figures);
    arena_free(&scratch);
}

static void plot_confusion(json_t *table, Arena *arena, PlotList *plots) {
    json_t *all = json_keep(arena, json_copy(table)), *row;
    const char *name;
    json_object_foreach (table, name, row)
        json_object_update_missing(all, row);
    size_t count = json_object_size(all), next = 0;
    if (count == 0 || count > MOST_CLASSES)
        return;
    const char **names = NEW(arena, const char *, count);
    json_object_foreach (all, name, row)
        names[next++] = name;
    double *cells = NEW(arena, double, count *count);
    for (size_t i = 0; i < count * count; i++)
        cells[i] = json_number_value(
            json_object_get(json_object_get(table, names[i / count]), names[i % count]));
    PUSH(arena, *plots, (Plot){"Confusion", "guess", "truth", count, .y = cells, .names = names});
}

void stage_plots(const Tally *tally, Arena *arena, PlotList *plots) {
    plot_confusion(confusion_table(tally, arena), arena, plots);
    const double *bins = tally_find(tally, "by confidence");
    double *x = NEW(arena, double, CONFIDENCE_BINS), *y = NEW(arena, double, CONFIDENCE_BINS);
    size_t count = 0;
    for (size_t bin = 0; bins && bin < CONFIDENCE_BINS; bin++) {
        const double *cells = bins + bin * FIELDS;
        if (cells[COUNT] > 0) {
            x[count] = cells[CONFIDENCE] / cells[COUNT];
            y[count++] = cells[HITS] / cells[COUNT];
        }
    }
    if (count)
        PUSH(arena, *plots,
             (Plot){"Calibration", "probability of the guess", "share right", count, x, y,
                    .diagonal = true});
}
