/* The features and learners of `scale` and `stage`. */
#include "shim.h"

#include "base/progress.h"
#include "features/gabor.h"
#include "features/weibull.h"
#include "kernels/byte_product.h"
#include "learn/choice.h"
#include "learn/em.h"
#include "learn/knn.h"
#include "learn/multi_ridge.h"
#include "learn/pca.h"
#include "learn/rank_fit.h"
#include "tasks/scene/light/line_layout.h"

#include <string.h>

static double finish(Arena *arena, double result) {
    arena_free(arena);
    return result;
}

/* Returns the seconds that it took after planning. */
double shim_gist(float *greys, int count, float *gists) {
    Arena arena = {0};
    const GaborBank *bank = gabor_bank_new(&arena);
    double start = clock_seconds();
    for (size_t i = 0; i < (size_t)count; i++) {
        ArenaMark mark = arena_mark(&arena);
        Plane grey = {GABOR_SIDE, GABOR_SIDE, greys + i * GABOR_SIDE * GABOR_SIDE};
        GaborResponse response = gabor_respond(bank, grey, &arena);
        gabor_gist(&response, gists + i * GABOR_LOCAL_DIMS);
        arena_rewind(&arena, mark);
    }
    return finish(&arena, clock_seconds() - start);
}

double shim_gabor_signatures(float *grey, float *global, float *correlations, float *local) {
    Arena arena = {0};
    GaborResponse response =
        gabor_respond(gabor_bank_new(&arena), (Plane){GABOR_SIDE, GABOR_SIDE, grey}, &arena);
    gabor_global_energy(&response, global);
    gabor_correlations(&response, correlations, &arena);
    gabor_local_energy(&response, local);
    return finish(&arena, 0);
}

double shim_weibull_fit(const float *values, int count, double *beta) {
    Weibull fit = weibull_fit(values, count);
    *beta = fit.beta;
    return fit.gamma;
}

double shim_weibull_features(float *grey, int levels, float *features) {
    Arena arena = {0};
    weibull_features((Plane){WEIBULL_SIDE, WEIBULL_SIDE, grey}, levels, features, &arena);
    return finish(&arena, 0);
}

/* The two parts of both layouts, and the mean of the patches. */
double shim_cell_pyramid(uint8_t *rgb, int side, float *even, float *odd, double *mean_patch) {
    Arena arena = {0};
    CellPyramid pyramid = cell_pyramid((Image){side, side, rgb}, &arena);
    layout_describe(&pyramid, even, odd);
    line_layout(&pyramid, even + LAYOUT_DIMS, odd + LAYOUT_DIMS, &arena);
    size_t count;
    const PatchSite *sites = patch_sites(&arena, &count);
    float *patches = NEW(&arena, float, count *PATCH_VALUES);
    patch_describe(&pyramid, sites, count, patches);
    for (size_t i = 0; i < count * PATCH_VALUES; i++)
        mean_patch[i % PATCH_VALUES] += patches[i] / (double)count;
    return finish(&arena, 0);
}

double shim_byte_product(const int8_t *left, int rows, const int8_t *right, int columns, int dims,
                         int32_t *dots) {
    byte_product(left, rows, right, columns, dims, dots);
    return 0;
}

/* A block for each row, dealt to the folds in turn. */
static Rows single_rows(const float *features, const float *targets, int count, int dims,
                        Arena *arena) {
    RowBlock *blocks = NEW(arena, RowBlock, count);
    for (int i = 0; i < count; i++)
        blocks[i] = (RowBlock){{i, i % FOLDS}, 1, features + (size_t)i * dims, targets + i, NULL};
    return (Rows){blocks, count, dims};
}

double shim_pca(const float *features, int count, int dims, int components, double whitening,
                float *projected) {
    Arena arena = {0};
    Team team = team_alone();
    Rows rows = single_rows(features, features, count, dims, &arena);
    Projection projection;
    bool ok = pca_train(&team, &rows, TRAINING_FOLDS, components, whitening, &arena, &projection,
                        &(Error){0});
    for (size_t i = 0; ok && i < rows.block_count; i++)
        project(&projection, features + i * dims, projected + i * components);
    return finish(&arena, ok);
}

double shim_multi_ridge(const int16_t *rows, int count, int dims, int problems,
                        const float *weights, const float *targets, const double *penalties,
                        double *solutions) {
    Team team = team_alone();
    MultiRidge ridge = {count, dims, problems, rows, weights, targets, penalties};
    return multi_ridge_solve(&team, "ridge", &ridge, 1e-5, solutions, &(Error){0});
}

/* Fits a Gaussian and then a mixture, and predicts the same rows: a mean and a sigma for each. */
double shim_mixture(const float *features, const float *targets, int count, int dims, int clusters,
                    double *predictions) {
    Arena arena = {0};
    Team team = team_alone();
    Error error;
    Rows rows = single_rows(features, targets, count, dims, &arena);
    Mixture prior, mixture;
    bool ok = em_train(&team, &rows, TRAINING_FOLDS, &(EmSettings){"prior", 1, NULL}, &arena,
                       &prior, &error) &&
              em_train(&team, &rows, TRAINING_FOLDS, &(EmSettings){"EM", clusters, &prior}, &arena,
                       &mixture, &error);
    for (size_t i = 0; ok && i < rows.block_count; i++) {
        Conditional guess = mixture_predict(&mixture, features + i * dims);
        predictions[2 * i] = guess.mean;
        predictions[2 * i + 1] = guess.sigma;
    }
    return finish(&arena, ok);
}

typedef struct {
    size_t choices, dims;
    const double *features, *truths;
} Choices;

static void fill_choices(const void *context, size_t sample, double *features, double *truth) {
    const Choices *all = context;
    size_t cells = all->choices * all->dims;
    memcpy(features, all->features + sample * cells, cells * sizeof *features);
    memcpy(truth, all->truths + sample * all->choices, all->choices * sizeof *truth);
}

double shim_choice(const double *features, const double *truths, int count, int choices, int dims,
                   double penalty, double *weights) {
    Team team = team_alone();
    ChoiceSource source = {count,   choices,      dims,
                           penalty, fill_choices, &(Choices){choices, dims, features, truths}};
    return choice_train(&team, &source, weights, &(Error){0});
}

/* Replaces each of `ranks` by its value, and returns the degree, or 0 without a fit. */
double shim_rank_fit(const RankedValue *known, int count, double *ranks, int wanted) {
    Team team = team_alone();
    RankFit fit;
    if (!rank_fit(&team, known, count, &fit))
        return 0;
    for (int i = 0; i < wanted; i++)
        ranks[i] = rank_fit_value(&fit, ranks[i]);
    return fit.degree;
}

/* Returns the number of examples that it kept. */
double shim_knn(const float *features, const float *targets, int count, int dims, int classes,
                int k, double *scores) {
    Arena arena = {0};
    Team team = team_alone();
    Rows rows = single_rows(features, targets, count, dims, &arena);
    Neighbours examples;
    bool ok = knn_train(&team, &rows, classes, k, &arena, &examples, scores, &(Error){0});
    return finish(&arena, ok ? (double)examples.count : 0);
}
