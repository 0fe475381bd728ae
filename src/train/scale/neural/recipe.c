#include "train/scale/neural/recipe.h"

#include "learn/logistic.h"
#include "tasks/scale/neural/probes.h"
#include "train/scale/truth.h"
#include "train/scene/neural/probe.h"

static const double CORRECTION_PENALTIES[] = {0.3, 1.5, 8, 1e4}, SPREAD_PENALTIES[] = {3, 30},
                    KIND_PENALTY = 1;
/* Errors over sigma are counted in bins of ln(ratio), from -8 to 8. */
enum { RATIO_STEPS = 32, RATIO_BINS = 16 * RATIO_STEPS };

typedef struct {
    Job *job;
    Arena *bulk;
    ProbeData data;
    float *targets, *weights; /* of the probe in hand */
    SceneEstimate *estimates; /* out of fold */
    Linear probes[SCALE_PROBES];
    double offset;
} Fit;

bool scale_neural_can_use(const void *settings, const Sample *sample) {
    return scale_can_use(settings, sample) || !isnan(level_of_points(sample));
}

static void take_levels_of_points(Fit *fit) {
    const Job *job = fit->job;
    SceneTruths *truths = &fit->data.truths;
    SceneTruth *items = NEW_COPY(fit->bulk, SceneTruth, truths->items, job->count);
    int64_t added = 0;
    for (size_t i = 0; i < job->count; i++) {
        if (isnan(items[i].level) && !isnan(fit->data.point_levels[i])) {
            items[i].level = CLAMP(fit->data.point_levels[i], -MOST_LEVEL, MOST_LEVEL);
            added += in_folds(TRAINING_FOLDS, job->origins[i]);
        }
    }
    truths->items = items;
    truths->levels += (size_t)team_total(job->team, added);
}

/* NaN is no truth. */
static void set_target(Fit *fit, size_t sample, double target) {
    fit->weights[sample] = !isnan(target);
    fit->targets[sample] = isnan(target) ? 0 : (float)CLAMP(target, -20, 20);
}

/* Returns the scores out of fold, or NULL. */
static const double *fit_probe(Fit *fit, int which, const double *penalties, size_t count,
                               Error *error) {
    ProbeProblem problem = {
        SCALE_PROBE_NAMES[which], 1, fit->targets, fit->weights, penalties, count};
    Probe probe;
    if (!probe_fit(fit->job, &fit->data, &problem, fit->bulk, &probe, error))
        return NULL;
    fit->probes[which] = probe.linear;
    return probe.out_of_fold;
}

static double residual_of(const Fit *fit, size_t sample) {
    return fit->data.truths.items[sample].level - fit->data.maps[sample].level - fit->offset;
}

/* The mean residual, weighted by the maps' precision. */
static double usual_residual(const Fit *fit) {
    const Job *job = fit->job;
    double *terms = NEW(fit->bulk, double, job->count),
           *weights = NEW(fit->bulk, double, job->count);
    for (size_t i = 0; i < job->count; i++) {
        weights[i] = isnan(residual_of(fit, i)) ? NAN : 1 / square(fit->data.maps[i].sigma);
        terms[i] = weights[i] * residual_of(fit, i);
    }
    double total = job_mean(job, terms, TRAINING_FOLDS);
    return total / job_mean(job, weights, TRAINING_FOLDS);
}

static bool fit_correction(Fit *fit, Error *error) {
    Job *job = fit->job;
    const MapSummary *maps = fit->data.maps;
    fit->offset = usual_residual(fit);
    double *sizes = NEW(fit->bulk, double, job->count);
    for (size_t i = 0; i < job->count; i++)
        sizes[i] = fabs(residual_of(fit, i)) / maps[i].sigma;
    double unit = 1 + job_mean(job, sizes, TRAINING_FOLDS); /* keeps the targets in range */
    for (size_t i = 0; i < job->count; i++)
        set_target(fit, i, residual_of(fit, i) / maps[i].sigma / unit);
    const double *scores = fit_probe(fit, PROBE_CORRECTION, CORRECTION_PENALTIES,
                                     COUNT_OF(CORRECTION_PENALTIES), error);
    if (!scores)
        return false;
    for (size_t i = 0; i < job->count; i++)
        fit->estimates[i].level = maps[i].level + fit->offset + maps[i].sigma * unit * scores[i];
    fit->probes[PROBE_CORRECTION] =
        linear_rescaled(&fit->probes[PROBE_CORRECTION], unit, 0, job->arena);
    return true;
}

/* In the map's sigmas. */
static double miss_of(const Fit *fit, size_t sample) {
    return fabs(fit->estimates[sample].level - fit->data.truths.items[sample].level) /
           fit->data.maps[sample].sigma;
}

/* The logarithm of the factor with which sigma covers 68% of the truths. */
static double log_stretch(const Fit *fit, const double *log_factors) {
    const Job *job = fit->job;
    int64_t counts[RATIO_BINS] = {0}, total = 0;
    for (size_t i = 0; i < job->count; i++) {
        double bin = (log(miss_of(fit, i)) - log_factors[i]) * RATIO_STEPS + RATIO_BINS / 2.;
        if (!isnan(bin) && in_folds(TRAINING_FOLDS, job->origins[i]))
            counts[(int)CLAMP(bin, 0, RATIO_BINS - 1)]++;
    }
    job->team->sum(job->team, counts, RATIO_BINS);
    for (int bin = 0; bin < RATIO_BINS; bin++)
        total += counts[bin];
    int bin = 0;
    for (int64_t below = counts[0]; (double)below < 0.6827 * (double)total; below += counts[bin])
        bin++;
    return (bin + 0.5 - RATIO_BINS / 2.) / RATIO_STEPS;
}

static bool fit_spread(Fit *fit, Error *error) {
    Job *job = fit->job;
    double usual = exp(log_stretch(fit, NEW_ZERO(fit->bulk, double, job->count)));
    /* The offset keeps a lucky hit from counting as a huge gain. */
    for (size_t i = 0; i < job->count; i++)
        set_target(fit, i, log(miss_of(fit, i) / usual + 0.1));
    const double *scores =
        fit_probe(fit, PROBE_SPREAD, SPREAD_PENALTIES, COUNT_OF(SPREAD_PENALTIES), error);
    if (scores)
        fit->probes[PROBE_SPREAD] =
            linear_rescaled(&fit->probes[PROBE_SPREAD], 1, log_stretch(fit, scores), job->arena);
    return scores != NULL;
}

/* The network may have been fitted to these samples, which makes their errors too small. Its own
 * sigma was calibrated on others, so ours stays above that, less the share that the correction
 * removes. */
static double least_spread(const Fit *fit) {
    const Job *job = fit->job;
    double *before = NEW(fit->bulk, double, job->count),
           *after = NEW(fit->bulk, double, job->count);
    for (size_t i = 0; i < job->count; i++) {
        before[i] = fabs(residual_of(fit, i) + fit->offset) / fit->data.maps[i].sigma;
        after[i] = miss_of(fit, i);
    }
    double left = job_mean(job, after, TRAINING_FOLDS);
    return fmin(left / job_mean(job, before, TRAINING_FOLDS), 1);
}

static bool fit_kind(Fit *fit, Error *error) {
    Job *job = fit->job;
    for (size_t i = 0; i < job->count; i++) {
        SceneKind kind = fit->data.truths.items[i].kind;
        set_target(fit, i, kind == KIND_UNKNOWN ? NAN : kind == KIND_NATURAL ? 1.0 : -1.0);
    }
    const double *scores = fit_probe(fit, PROBE_KIND, &KIND_PENALTY, 1, error);
    if (!scores)
        return false;
    float *features = NEW(fit->bulk, float, job->count);
    RowBlock *blocks = NEW(fit->bulk, RowBlock, job->count);
    for (size_t i = 0; i < job->count; i++) {
        features[i] = (float)scores[i];
        blocks[i] =
            (RowBlock){job->origins[i], fit->weights[i] > 0, &features[i], &fit->targets[i], NULL};
    }
    Calibration odds;
    if (!platt_calibrate(job->team, &(Rows){blocks, job->count, 1}, TRAINING_FOLDS, &odds, error))
        return false;
    fit->probes[PROBE_KIND] =
        linear_rescaled(&fit->probes[PROBE_KIND], odds.slope, odds.offset, job->arena);
    return true;
}

bool scale_neural_finish(Job *job, const void *settings, Section section, Error *error) {
    (void)settings;
    SCOPED Arena bulk = team_bulk_arena(job->team);
    Fit fit = {job, &bulk, .targets = NEW(&bulk, float, job->count),
               .weights = NEW(&bulk, float, job->count),
               .estimates = NEW(&bulk, SceneEstimate, job->count)};
    if (!probe_data_make(job, section, NULL, false, &bulk, &fit.data, error))
        return false;
    take_levels_of_points(&fit);
    if (!scale_save_truth(job, &fit.data.truths, section, error) || !fit_correction(&fit, error) ||
        !fit_spread(&fit, error) || !fit_kind(&fit, error))
        return false;
    section_set(section, "{s:f, s:f}", "offset", fit.offset, "least_spread", least_spread(&fit));
    for (int i = 0; i < SCALE_PROBES; i++)
        linear_save(&fit.probes[i], section_add(section, SCALE_PROBE_NAMES[i]));
    scale_score_held_out(job, &fit.data.truths, fit.estimates);
    return true;
}

static bool train(Job *job, const Method *method, const void *init, Section model, Error *error) {
    (void)method;
    return probe_take_network(job, *(const char *const *)init, model, error) &&
           scale_neural_finish(job, NULL, model, error);
}

static const Option OPTIONS[] = {PROBE_INIT_OPTION(0), {0}};

const Recipe SCALE_NEURAL_RECIPE = {
    .train = train,
    .can_use = scale_neural_can_use,
    .options = {OPTIONS},
    .settings_size = sizeof(const char *),
};
