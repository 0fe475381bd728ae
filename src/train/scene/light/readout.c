#include "train/scene/light/readout.h"

#include "learn/choice.h"

#include <string.h>

enum { LEVEL_STEPS = 100, LEVEL_BINS = 2 * MOST_LEVEL * LEVEL_STEPS + 1, SAMPLES_PER_BAND = 8 };
/* Errors over sigma are counted in bins of ln(ratio), from -4 to 4. */
enum { RATIO_STEPS = 16, RATIO_BINS = 8 * RATIO_STEPS };
static const double LEAST_SPACING = 0.02, UNKNOWN_LEVEL = 1;
/* Where calibration starts, and stays when the samples are few. */
static const double USUAL_SHARPNESS = 7, PRIOR_PENALTY = 0.3, PRIOR_SAMPLES = 3;

/* In bins, from the start of the first. */
static double histogram_quantile(const double *counts, int bins, double share) {
    double wanted = 0;
    for (int bin = 0; bin < bins; bin++)
        wanted += share * counts[bin];
    int bin = 0;
    for (; bin < bins - 1 && counts[bin] < wanted; bin++)
        wanted -= counts[bin];
    return bin + (counts[bin] > 0 ? wanted / counts[bin] : 0);
}

Readout readout_plan(Job *job, const SceneTruths *truths) {
    Readout readout = {.bands = (int)CLAMP(truths->levels / SAMPLES_PER_BAND, 1, MOST_BANDS),
                       .classes = truths->classes.count,
                       .band = {{UNKNOWN_LEVEL, 1, 1}},
                       .band_weights = {USUAL_SHARPNESS},
                       .kind_weights = {USUAL_SHARPNESS},
                       .class_weights = {USUAL_SHARPNESS}};
    if (!truths->levels)
        return readout;
    int64_t counts[LEVEL_BINS] = {0};
    for (size_t i = 0; i < job->count; i++)
        if (in_folds(TRAINING_FOLDS, job->origins[i]) && !isnan(truths->items[i].level))
            counts[(int)((truths->items[i].level + MOST_LEVEL) * LEVEL_STEPS)]++;
    job->team->sum(job->team, counts, LEVEL_BINS);
    double histogram[LEVEL_BINS];
    for (int bin = 0; bin < LEVEL_BINS; bin++)
        histogram[bin] = (double)counts[bin];
    double low = histogram_quantile(histogram, LEVEL_BINS, 0.04) / LEVEL_STEPS - MOST_LEVEL;
    double high = histogram_quantile(histogram, LEVEL_BINS, 0.96) / LEVEL_STEPS - MOST_LEVEL;
    double spacing = MAX((high - low) / MAX(readout.bands - 1, 1), LEAST_SPACING);
    for (int k = 0; k < readout.bands; k++)
        readout.band[k] =
            (Band){(low + high) / 2 + spacing * (k - (readout.bands - 1) / 2.), spacing / 2, 1};
    return readout;
}

/* Left as they are when the level is unknown. */
static void band_shares(const Readout *readout, double level, double *shares) {
    if (isnan(level))
        return;
    double width = readout->bands > 1 ? (readout->band[1].centre - readout->band[0].centre) / 2 : 1;
    for (int k = 0; k < readout->bands; k++)
        shares[k] = -square((level - readout->band[k].centre) / width) / 2;
    softmax(shares, readout->bands);
}

void readout_targets(const Readout *readout, const SceneTruth *truth, float *targets,
                     float *weights) {
    targets[KIND_HEAD] = truth->kind == KIND_NATURAL ? 0.5f : -0.5f;
    weights[KIND_HEAD] = truth->kind != KIND_UNKNOWN;
    double shares[MOST_BANDS] = {0};
    band_shares(readout, truth->level, shares);
    bool known = !isnan(truth->level);
    for (int k = 0; k < readout->bands; k++) {
        int place = first_place_head(readout) + k;
        targets[FIRST_BAND_HEAD + k] = weights[place] = (float)shares[k];
        weights[FIRST_BAND_HEAD + k] = known;
        targets[place] = known ? (float)(truth->level - readout->band[k].centre) : 0;
    }
    for (int c = 0; c < readout->classes; c++) {
        targets[first_class_head(readout) + c] = c == truth->class_index;
        weights[first_class_head(readout) + c] = truth->class_index != NO_CLASS;
    }
}

typedef struct {
    Job *job;
    Readout *readout;
    const SceneTruth *truths; /* blank outside the training folds */
    const double *scores;
    LevelEstimate *levels;
} Calibrator;

static const double *scores_of(const Calibrator *calibrator, size_t sample) {
    return calibrator->scores + sample * readout_heads(calibrator->readout);
}

static void fill_kind(const void *context, size_t sample, double *cues, double *truth) {
    const Calibrator *calibrator = context;
    kind_cues(scores_of(calibrator, sample), cues);
    if (calibrator->truths[sample].kind != KIND_UNKNOWN)
        truth[calibrator->truths[sample].kind] = 1;
}

static void fill_band(const void *context, size_t sample, double *cues, double *truth) {
    const Calibrator *calibrator = context;
    band_cues(calibrator->readout, scores_of(calibrator, sample), cues);
    band_shares(calibrator->readout, calibrator->truths[sample].level, truth);
}

static void fill_class(const void *context, size_t sample, double *cues, double *truth) {
    const Calibrator *calibrator = context;
    class_cues(calibrator->readout, scores_of(calibrator, sample), calibrator->levels[sample].level,
               cues);
    if (calibrator->truths[sample].class_index != NO_CLASS)
        truth[calibrator->truths[sample].class_index] = 1;
}

/* For each band: its share of the sample, and that times its squared error. */
static void spread_terms(void *context, size_t sample, double *terms, Arena *scratch) {
    (void)scratch;
    const Calibrator *calibrator = context;
    const Readout *readout = calibrator->readout;
    const double *places = scores_of(calibrator, sample) + first_place_head(readout);
    double level = calibrator->truths[sample].level;
    band_shares(readout, level, terms);
    for (int k = 0; !isnan(level) && k < readout->bands; k++)
        terms[MOST_BANDS + k] = terms[k] * square(level - readout->band[k].centre - places[k]);
}

static void ratio_terms(void *context, size_t sample, double *terms, Arena *scratch) {
    (void)scratch;
    const Calibrator *calibrator = context;
    const LevelEstimate *estimate = &calibrator->levels[sample];
    double ratio = fabs(calibrator->truths[sample].level - estimate->level) / estimate->sigma;
    double bin = CLAMP(log(ratio) * RATIO_STEPS + RATIO_BINS / 2., 0, RATIO_BINS - 1);
    for (int k = 0; !isnan(ratio) && k < calibrator->readout->bands; k++)
        terms[k * RATIO_BINS + (int)bin] = estimate->bands[k];
}

static bool calibrate_levels(Calibrator *calibrator, Error *error) {
    Readout *readout = calibrator->readout;
    Team *team = calibrator->job->team;
    size_t count = calibrator->job->count;
    double totals[MOST_BANDS * RATIO_BINS];
    ChoiceSource bands = {count,         readout->bands, 1 + readout->bands,
                          PRIOR_PENALTY, fill_band,      calibrator};
    if (!choice_train(team, &bands, readout->band_weights, error) ||
        !team_sum_samples(team, count, spread_terms, calibrator, totals, (size_t)2 * MOST_BANDS,
                          error))
        return false;
    for (int k = 0; k < readout->bands; k++) {
        double spread =
            sqrt((totals[MOST_BANDS + k] + square(readout->band[k].spread)) / (totals[k] + 1));
        readout->band[k].spread = MAX(spread, LEAST_SPACING / 2);
    }
#pragma omp parallel for
    for (size_t i = 0; i < count; i++)
        calibrator->levels[i] = readout_level(readout, scores_of(calibrator, i));
    if (!team_sum_samples(team, count, ratio_terms, calibrator, totals, COUNT_OF(totals), error))
        return false;
    for (size_t k = 0; k < (size_t)readout->bands; k++) {
        double *counts = totals + k * RATIO_BINS;
        counts[RATIO_BINS / 2] += PRIOR_SAMPLES;
        double bin = histogram_quantile(counts, RATIO_BINS, WITHIN_ONE_SIGMA);
        readout->band[k].stretch = exp((bin - RATIO_BINS / 2.) / RATIO_STEPS);
    }
    return true;
}

/* The count, sum and sum of squares of the estimated levels: for each class, then for all. */
static void class_level_terms(void *context, size_t sample, double *terms, Arena *scratch) {
    (void)scratch;
    const Calibrator *calibrator = context;
    int own = calibrator->truths[sample].class_index;
    double level = calibrator->levels[sample].level, powers[3] = {1, level, level * level};
    if (own == NO_CLASS)
        return;
    memcpy(terms + (size_t)3 * own, powers, sizeof powers);
    memcpy(terms + (size_t)3 * calibrator->readout->classes, powers, sizeof powers);
}

static bool calibrate_classes(Calibrator *calibrator, Error *error) {
    Job *job = calibrator->job;
    Readout *readout = calibrator->readout;
    size_t classes = readout->classes;
    double totals[MOST_CLASSES + 1][3];
    if (!team_sum_samples(job->team, job->count, class_level_terms, calibrator, (double *)totals,
                          3 * (classes + 1), error))
        return false;
    ClassLevel *levels = NEW(job->arena, ClassLevel, classes);
    for (size_t c = 0; c < classes; c++) {
        double moments[3];
        for (int i = 0; i < 3; i++)
            moments[i] = (totals[c][i] + PRIOR_SAMPLES * totals[classes][i] / totals[classes][0]) /
                         (totals[c][0] + PRIOR_SAMPLES);
        levels[c] = (ClassLevel){moments[1],
                                 sqrt(MAX(moments[2] - square(moments[1]), square(LEAST_SPACING)))};
    }
    readout->class_levels = levels;
    ChoiceSource source = {job->count,    readout->classes, CLASS_CUES,
                           PRIOR_PENALTY, fill_class,       calibrator};
    return choice_train(job->team, &source, readout->class_weights, error);
}

static double accuracy_with(const Calibrator *calibrator, const double *weights, Arena *scratch) {
    const Job *job = calibrator->job;
    int classes = calibrator->readout->classes;
    double *hits = NEW(scratch, double, job->count);
    for (size_t i = 0; i < job->count; i++) {
        double cues[MOST_CLASSES * CLASS_CUES], chances[MOST_CLASSES] = {0};
        class_cues(calibrator->readout, scores_of(calibrator, i), calibrator->levels[i].level,
                   cues);
        choice_probabilities(cues, weights, classes, CLASS_CUES, chances);
        int own = calibrator->truths[i].class_index;
        hits[i] = own == NO_CLASS ? NAN : (double)(own == highest_score(chances, classes));
    }
    return job_mean(job, hits, TRAINING_FOLDS);
}

bool readout_train(Job *job, const double *scores, Readout *readout, SceneTraining *training,
                   Error *error) {
    SCOPED Arena bulk = team_bulk_arena(job->team);
    SceneTruth *truths = NEW_COPY(&bulk, SceneTruth, training->truths.items, job->count);
    for (size_t i = 0; i < job->count; i++)
        if (!in_folds(TRAINING_FOLDS, job->origins[i]))
            truths[i] = (SceneTruth){.level = NAN, .kind = KIND_UNKNOWN, .class_index = NO_CLASS};
    Calibrator calibrator = {job, readout, truths, scores, NEW(&bulk, LevelEstimate, job->count)};
    ChoiceSource kinds = {job->count, KIND_COUNT, KIND_CUES, PRIOR_PENALTY, fill_kind, &calibrator};
    bool ok = choice_train(job->team, &kinds, readout->kind_weights, error) &&
              calibrate_levels(&calibrator, error) &&
              (!readout->classes || calibrate_classes(&calibrator, error));
    if (ok && readout->classes) {
        training->accuracy = accuracy_with(&calibrator, readout->class_weights, &bulk);
        training->accuracy_without_depth = accuracy_with(&calibrator, (double[]){1, 0}, &bulk);
        training->accuracy_of_depth_alone = accuracy_with(&calibrator, (double[]){0, 1}, &bulk);
    }
    SceneEstimate *estimates = NEW(job->arena, SceneEstimate, job->count);
    for (size_t i = 0; ok && i < job->count; i++)
        estimates[i] = readout_estimate(readout, scores_of(&calibrator, i), job->arena);
    training->out_of_fold = estimates;
    return ok;
}
