#include "train/scale/published/mixture.h"

#include "base/numeric.h"
#include "learn/em.h"
#include "tasks/scale/published/mixture.h"
#include "train/scale/truth.h"
#include "train/scene/published/signature.h"

enum { USUAL_COMPONENTS = 48, USUAL_CLUSTERS = 3, SAMPLES_PER_DIM = 4 };

typedef struct {
    int signature, components, clusters;
} Settings;

static const Option OPTIONS[] = {
    {"signature", "global|correlations|local", "what it sees (default local)", OPTION_CHOICE,
     .offset = offsetof(Settings, signature)},
    {"components", "N", "dimensions after PCA (default 48, or fewer for few samples)", OPTION_INT,
     offsetof(Settings, components), .least = 1, .most = MIXTURE_MOST_DIMS},
    {"clusters", "N", "regressions for each kind (default 3, or fewer)", OPTION_INT,
     offsetof(Settings, clusters), .least = 1, .most = MIXTURE_MOST_CLUSTERS},
    {0},
};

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
    for (size_t i = 0; i < job->count; i++)
        estimates[i] = kind_mixtures_estimate(&tuned, blocks[i].features);
    scale_score_held_out(job, truths, estimates);
    return true;
}

static bool train(Job *job, const Method *method, const void *opaque, Section model, Error *error) {
    (void)method;
    const Settings *settings = opaque;
    SignatureSettings signature = {settings->signature, NULL, settings->components,
                                   USUAL_COMPONENTS, KIND_COUNT * SAMPLES_PER_DIM};
    SCOPED Arena bulk = team_bulk_arena(job->team);
    SceneTruths truths;
    Rows rows;
    return signature_train(job, &signature, &bulk, model, &truths, &rows, error) &&
           scale_save_truth(job, &truths, model, error) &&
           learn_mixtures(job, &truths, rows, settings->clusters, &bulk, model, error);
}

static bool check(const Method *method, const void *opaque, Error *error) {
    (void)method;
    const Settings *settings = opaque;
    return signature_check(settings->signature, settings->components, error);
}

const Recipe MIXTURE_RECIPE = {
    .train = train,
    .can_use = scale_can_use,
    .options = {OPTIONS},
    .settings_size = sizeof(Settings),
    .defaults = &(const Settings){.signature = SIGNATURE_LOCAL},
    .check = check,
};
