#include "tasks/scene/light/readout.h"

#include "model/softmax.h"

#include <string.h>

enum { BAND_FIELDS = sizeof(Band) / sizeof(double), BISECTIONS = 24 };
static const double LEAST_SPREAD = 1e-4, MOST_VALUE = 1e4;
/* Now and then a photograph lies far from its class's usual depth. */
static const double ODD_LEVEL_DENSITY = 0.02;

static const double *load_table(Section section, const char *name, size_t rows, size_t columns,
                                Error *error) {
    Array array = {ARRAY_F64, 2, {rows, columns}, NULL};
    if (!section_get(section, name, &array, error))
        return NULL;
    const double *values = array.data;
    for (size_t i = 0; i < rows * columns; i++) {
        /* What follows the first column is a width. */
        if (fabs(values[i]) > MOST_VALUE || (i % columns > 0 && values[i] < LEAST_SPREAD)) {
            error_set(error, STATUS_FAILED, "`%s` holds an impossible value", name);
            return NULL;
        }
    }
    return values;
}

static bool copy_table(Section section, const char *name, size_t rows, size_t columns, void *table,
                       Error *error) {
    const double *values = load_table(section, name, rows, columns, error);
    if (values)
        memcpy(table, values, rows * columns * sizeof *values);
    return values != NULL;
}

bool readout_load(Section section, int classes, Readout *readout, Error *error) {
    *readout = (Readout){.classes = classes};
    if (!json_fields(section.json, error, "{s:i}", "bands", &readout->bands))
        return false;
    if (readout->bands < 1 || readout->bands > MOST_BANDS)
        return fail(error, "there must be from 1 to %d bands of depth", MOST_BANDS);
    if (classes) {
        readout->class_levels =
            (const ClassLevel *)load_table(section, "class_levels", classes, 2, error);
        if (!readout->class_levels)
            return false;
    }
    return copy_table(section, "bands", readout->bands, BAND_FIELDS, readout->band, error) &&
           copy_table(section, "band_weights", 1 + readout->bands, 1, readout->band_weights,
                      error) &&
           copy_table(section, "kind_weights", KIND_CUES, 1, readout->kind_weights, error) &&
           copy_table(section, "class_weights", CLASS_CUES, 1, readout->class_weights, error);
}

static void save_table(Section section, const char *name, size_t rows, size_t columns,
                       const void *table) {
    section_put(section, name, (Array){ARRAY_F64, 2, {rows, columns}, table});
}

void readout_save(const Readout *readout, Section section) {
    section_set(section, "{s:i}", "bands", readout->bands);
    save_table(section, "bands", readout->bands, BAND_FIELDS, readout->band);
    save_table(section, "band_weights", 1 + readout->bands, 1, readout->band_weights);
    save_table(section, "kind_weights", KIND_CUES, 1, readout->kind_weights);
    save_table(section, "class_weights", CLASS_CUES, 1, readout->class_weights);
    if (readout->classes)
        save_table(section, "class_levels", readout->classes, 2, readout->class_levels);
}

void band_cues(const Readout *readout, const double *scores, double *cues) {
    for (int k = 0; k < readout->bands; k++, cues += 1 + readout->bands) {
        cues[0] = scores[FIRST_BAND_HEAD + k];
        cues[1 + k] = 1;
    }
}

void kind_cues(const double *scores, double *cues) {
    double *natural = cues + (size_t)KIND_NATURAL * KIND_CUES;
    natural[0] = scores[KIND_HEAD];
    natural[1] = 1;
}

void class_cues(const Readout *readout, const double *scores, double level, double *cues) {
    for (int c = 0; c < readout->classes; c++, cues += CLASS_CUES) {
        ClassLevel usual = readout->class_levels[c];
        cues[0] = class_cue(scores[first_class_head(readout) + c]);
        cues[1] = log(ODD_LEVEL_DENSITY +
                      exp(-square((level - usual.mean) / usual.spread) / 2) / usual.spread);
    }
}

static double quantile(const Readout *readout, const double *chances, const double *levels,
                       double share) {
    double low = INFINITY, high = -INFINITY;
    for (int k = 0; k < readout->bands; k++) {
        low = MIN(low, levels[k] - 2 * readout->band[k].spread);
        high = MAX(high, levels[k] + 2 * readout->band[k].spread);
    }
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2, below = 0;
        for (int k = 0; k < readout->bands; k++)
            below +=
                chances[k] / 2 * erfc((levels[k] - middle) / readout->band[k].spread * M_SQRT1_2);
        *(below < share ? &low : &high) = middle;
    }
    return (low + high) / 2;
}

LevelEstimate readout_level(const Readout *readout, const double *scores) {
    LevelEstimate estimate = {0};
    double cues[MOST_BANDS * (1 + MOST_BANDS)] = {0}, levels[MOST_BANDS] = {0}, stretch = 0;
    double *chances = estimate.bands;
    band_cues(readout, scores, cues);
    choice_probabilities(cues, readout->band_weights, readout->bands, 1 + readout->bands, chances);
    for (int k = 0; k < readout->bands; k++) {
        levels[k] = readout->band[k].centre + scores[first_place_head(readout) + k];
        stretch += chances[k] * readout->band[k].stretch;
    }
    double low = quantile(readout, chances, levels, (1 - WITHIN_ONE_SIGMA) / 2);
    double high = quantile(readout, chances, levels, (1 + WITHIN_ONE_SIGMA) / 2);
    double median = quantile(readout, chances, levels, 0.5);
    estimate.level = CLAMP(median, -MOST_LEVEL, MOST_LEVEL);
    estimate.sigma = MAX(stretch * (high - low) / 2, LEAST_SPREAD);
    return estimate;
}

SceneEstimate readout_estimate(const Readout *readout, const double *scores, Arena *arena) {
    LevelEstimate depth = readout_level(readout, scores);
    double cues[MOST_CLASSES * CLASS_CUES] = {0}, chances[MOST_CLASSES] = {0};
    kind_cues(scores, cues);
    choice_probabilities(cues, readout->kind_weights, KIND_COUNT, KIND_CUES, chances);
    double *classes = NEW(arena, double, readout->classes);
    SceneEstimate estimate = {depth.level, depth.sigma, chances[KIND_NATURAL], .classes = classes};
    if (readout->classes) {
        class_cues(readout, scores, depth.level, cues);
        choice_probabilities(cues, readout->class_weights, readout->classes, CLASS_CUES, chances);
        for (int c = 0; c < readout->classes; c++)
            classes[c] = (float)chances[c];
    }
    return estimate;
}
