#include "train/scale/trainer.h"

#include "base/numeric.h"
#include "learn/em.h"
#include "tasks/scale/published/mixture.h"
#include "tasks/scale/task.h"
#include "train/camera.h"
#include "train/scene/light/estimator.h"
#include "train/scene/published/signature.h"

enum { METHOD_FISHER, METHOD_MIXTURE };
enum { NOT_SET = -1, USUAL_COMPONENTS = 48, USUAL_CLUSTERS = 3, SAMPLES_PER_DIM = 4 };
enum { LEVEL_STEPS = 1000 };

typedef struct {
    int signature, components, clusters;
} ScaleSettings;

/* What either method keeps of the truth: its mean and its range, and the usual camera. */
static bool save_truth(Job *job, const SceneTruths *truths, Section model, Error *error) {
    if (!truths->levels)
        return fail(error, "no sample has a mean depth: `depth_rank` needs two samples of its kind "
                           "that also have a `mean_depth`");
    double *levels = NEW(job->arena, double, job->count),
           *views = NEW(job->arena, double, job->count);
    int64_t tops[2] = {INT64_MIN, INT64_MIN}; /* of the levels, and of their negatives */
    for (size_t i = 0; i < job->count; i++) {
        levels[i] = truths->items[i].level;
        views[i] = truths->items[i].field_of_view;
        if (in_folds(TRAINING_FOLDS, job->origins[i]) && !isnan(levels[i])) {
            tops[0] = MAX(tops[0], (int64_t)ceil(levels[i] * LEVEL_STEPS));
            tops[1] = MAX(tops[1], (int64_t)ceil(-levels[i] * LEVEL_STEPS));
        }
    }
    job->team->max(job->team, tops, 2);
    section_set(model, "{s:{s:f, s:f, s:f}}", "log10_depth", "mean",
                job_mean(job, levels, TRAINING_FOLDS), "least", (double)-tops[1] / LEVEL_STEPS,
                "most", (double)tops[0] / LEVEL_STEPS);
    camera_learn_default(job, views, model);
    return true;
}

static void score_held_out(Job *job, const SceneTruths *truths, const SceneEstimate *estimates) {
    double *misses = NEW(job->arena, double, job->count);
    for (size_t i = 0; i < job->count; i++)
        misses[i] = fabs(estimates[i].level - truths->items[i].level);
    double miss = job_mean(job, misses, job->tuning.held_out);
    if (!isnan(miss))
        job_set_score(job, "log10", miss, true);
}

static bool train_fisher(Job *job, const Method *method, const void *settings, Section model,
                         Error *error) {
    (void)method, (void)settings;
    SceneTraining training;
    if (!scene_train(job, NULL, section_add(model, "scene"), &training, error) ||
        !save_truth(job, &training.truths, model, error))
        return false;
    score_held_out(job, &training.truths, training.out_of_fold);
    return true;
}

typedef struct {
    Job *job;
    const SceneTruths *truths;
    Rows rows;        /* a block a sample, with its level as the target */
    RowBlock *chosen; /* the same, but empty for those that the present fit leaves out */
    SceneKind *kinds;
    FoldSet folds;
} MixtureFit;

/* KIND_COUNT chooses every kind. Returns the number of samples, on all ranks. */
static int64_t choose_kind(const MixtureFit *fit, SceneKind kind) {
    int64_t count = 0;
    for (size_t i = 0; i < fit->job->count; i++) {
        bool wanted = (kind == KIND_COUNT || fit->kinds[i] == kind) &&
                      in_folds(fit->folds, fit->job->origins[i]) &&
                      !isnan(fit->truths->items[i].level);
        fit->chosen[i] = fit->rows.blocks[i];
        fit->chosen[i].count = wanted;
        count += wanted;
    }
    return team_total(fit->job->team, count);
}

static bool fit_chosen(const MixtureFit *fit, EmSettings settings, Mixture *mixture, Error *error) {
    Rows rows = {fit->chosen, fit->job->count, fit->rows.dims};
    return em_train(fit->job->team, &rows, fit->folds, &settings, fit->job->arena, mixture, error);
}

static bool fit_gaussians(const MixtureFit *fit, KindMixtures *mixtures, Error *error) {
    int64_t total = choose_kind(fit, KIND_COUNT);
    Mixture overall;
    if (!fit_chosen(fit, (EmSettings){"all scenes", 1, NULL}, &overall, error))
        return false;
    for (SceneKind kind = 0; kind < KIND_COUNT; kind++) {
        mixtures->shares[kind] = (double)choose_kind(fit, kind) / (double)MAX(total, 1);
        if (!fit_chosen(fit, (EmSettings){"kind of scene", 1, &overall}, &mixtures->gaussians[kind],
                        error))
            return false;
    }
    return true;
}

/* A sample without a kind joins the one that the others' classifier gives it. */
static bool fit_mixtures(MixtureFit *fit, FoldSet folds, int clusters, KindMixtures *mixtures,
                         Error *error) {
    fit->folds = folds;
    for (size_t i = 0; i < fit->job->count; i++)
        fit->kinds[i] = fit->truths->items[i].kind;
    if (!fit_gaussians(fit, mixtures, error))
        return false;
    bool any_natural = mixtures->shares[KIND_NATURAL] > 0;
    for (size_t i = 0; i < fit->job->count; i++) {
        parallel_pace();
        if (fit->kinds[i] == KIND_UNKNOWN)
            fit->kinds[i] = likelier_kind(
                any_natural ? kind_mixtures_natural(mixtures, fit->rows.blocks[i].features) : 0);
    }
    if (!fit_gaussians(fit, mixtures, error))
        return false;
    for (SceneKind kind = 0; kind < KIND_COUNT; kind++) {
        int64_t count = choose_kind(fit, kind),
                enough = (int64_t)SAMPLES_PER_DIM * (fit->rows.dims + 1);
        if (folds == TRAINING_FOLDS && count > 0 && clusters > count)
            return fail(error, "--clusters %d needs as many samples of each kind, and %lld are %s",
                        clusters, (long long)count, scene_kind_name(kind));
        EmSettings settings = {arena_printf(fit->job->arena, "%s mixture", scene_kind_name(kind)),
                               clusters ? clusters : (int)CLAMP(count / enough, 1, USUAL_CLUSTERS),
                               &mixtures->gaussians[kind]};
        if (!fit_chosen(fit, settings, &mixtures->regressions[kind], error))
            return false;
    }
    return true;
}

static bool learn_mixtures(Job *job, const SceneTruths *truths, Rows rows, int clusters,
                           Arena *bulk, Section model, Error *error) {
    RowBlock *blocks = NEW_COPY(bulk, RowBlock, rows.blocks, job->count);
    float *levels = NEW(bulk, float, job->count);
    for (size_t i = 0; i < job->count; i++) {
        levels[i] = (float)truths->items[i].level;
        blocks[i].targets = &levels[i];
    }
    MixtureFit fit = {job,
                      truths,
                      {blocks, job->count, rows.dims},
                      NEW(bulk, RowBlock, job->count),
                      NEW(bulk, SceneKind, job->count),
                      0};
    KindMixtures final, tuned;
    if (!fit_mixtures(&fit, TRAINING_FOLDS, clusters, &final, error))
        return false;
    kind_mixtures_save(&final, section_add(model, "kinds"));
    tuned = final;
    if (job->tuning.fit != TRAINING_FOLDS &&
        !fit_mixtures(&fit, job->tuning.fit, clusters, &tuned, error))
        return false;
    SceneEstimate *estimates = NEW(bulk, SceneEstimate, job->count);
#pragma omp parallel for
    for (size_t i = 0; i < job->count; i++) {
        parallel_pace();
        estimates[i] = kind_mixtures_estimate(&tuned, blocks[i].features);
    }
    score_held_out(job, truths, estimates);
    return true;
}

static SignatureKind chosen_signature(const ScaleSettings *settings) {
    return settings->signature == NOT_SET ? SIGNATURE_LOCAL : (SignatureKind)settings->signature;
}

static bool train_mixture(Job *job, const Method *method, const void *opaque, Section model,
                          Error *error) {
    (void)method;
    const ScaleSettings *settings = opaque;
    SignatureSettings signature = {chosen_signature(settings), NULL, settings->components,
                                   USUAL_COMPONENTS, KIND_COUNT * SAMPLES_PER_DIM};
    Arena bulk = team_bulk_arena(job->team);
    SceneTruths truths;
    Rows rows;
    bool ok = signature_train(job, &signature, &bulk, model, &truths, &rows, error) &&
              save_truth(job, &truths, model, error) &&
              learn_mixtures(job, &truths, rows, settings->clusters, &bulk, model, error);
    arena_free(&bulk);
    return ok;
}

static const Method METHODS[] = {
    {"fisher", "kernel regression on Fisher vectors, colour and layout", train_fisher,
     METHOD_FISHER},
    {"mixture", "Torralba and Oliva's mixture of regressions on Gabor energies", train_mixture,
     METHOD_MIXTURE},
    {0},
};

static const Option OPTIONS[] = {
    {"signature", "global|correlations|local", "mixture: what it sees (default local)",
     OPTION_CHOICE, .offset = offsetof(ScaleSettings, signature)},
    {"components", "N", "mixture: dimensions after PCA (default 48, or fewer for few samples)",
     OPTION_INT, offsetof(ScaleSettings, components), .least = 1, .most = MIXTURE_MOST_DIMS},
    {"clusters", "N", "mixture: regressions for each kind (default 3, or fewer)", OPTION_INT,
     offsetof(ScaleSettings, clusters), .least = 1, .most = MIXTURE_MOST_CLUSTERS},
    {0},
};

static bool check(const Method *method, const void *opaque, Error *error) {
    const ScaleSettings *settings = opaque;
    if (method->variant == METHOD_MIXTURE)
        return signature_check(chosen_signature(settings), settings->components, error);
    if (settings->signature != NOT_SET || settings->components || settings->clusters)
        return fail_usage(error,
                          "--signature, --components and --clusters are for --method mixture");
    return true;
}

static bool can_use(const Method *method, const void *settings, const Sample *sample) {
    (void)method, (void)settings;
    return !isnan(sample->notes.depth_rank) || SCALE_TASK.has_truth(NULL, sample, NULL);
}

static const ScaleSettings DEFAULTS = {.signature = NOT_SET};

const Trainer SCALE_TRAINER = {
    .task = &SCALE_TASK,
    .methods = METHODS,
    .options = OPTIONS,
    .default_settings = &DEFAULTS,
    .settings_size = sizeof DEFAULTS,
    .check = check,
    .can_use = can_use,
    .truth = "`mean_depth`, `depth_rank` or a depth map",
};
