#include "learn/logistic.h"

#include "base/simd.h"
#include "learn/gram.h"
#include "learn/one_thread.h"
#include "learn/scaling.h"
#include "learn/step.h"

#include <lapacke.h>
#include <string.h>

enum { MOST_ITERATIONS = 40, MOST_HALVINGS = 20, CURVATURE_REACH = 16 };

/* Weights and gradients have the bias last. */
typedef struct {
    Team *team;
    const Rows *rows;
    FoldSet folds;
    Scaling scaling;
    size_t width;
    double l2;
    double total_weight, positive_weight, mean_weight;
    bool softens_targets;
    double soft_targets[2];
    float *weights, *trial;
    double *gradient;  /* and then the objective */
    bool has_gradient; /* at the weights */
    double *hessian, *change;
    struct {
        int iterations;
        double objective;
        bool finished;
    } state;
} Fit;

static double weight_of(const RowBlock *block, size_t row) {
    return block->weights ? block->weights[row] : 1;
}

/* Fills `values` with the standardised row and a 1, and returns its score at the trial weights. */
static double score_row(const Fit *fit, const RowBlock *block, size_t row, float *values) {
    size_t dims = fit->width - 1;
    standardise(block->features + row * dims, fit->scaling.mean, fit->scaling.scale, dims, values);
    values[dims] = 1;
    return dot(values, fit->trial, fit->width);
}

static void count_terms(void *context, size_t sample, double *terms, Arena *scratch) {
    (void)scratch;
    const Fit *fit = context;
    const RowBlock *block = &fit->rows->blocks[sample];
    for (size_t row = 0; row < block->count && in_folds(fit->folds, block->origin); row++) {
        terms[0] += weight_of(block, row);
        terms[1] += block->targets[row] > 0 ? weight_of(block, row) : 0;
        terms[2] += weight_of(block, row) > 0;
    }
}

static void loss_terms(void *context, size_t sample, double *terms, Arena *scratch) {
    const Fit *fit = context;
    const RowBlock *block = &fit->rows->blocks[sample];
    float *values = NEW(scratch, float, fit->width);
    for (size_t row = 0; row < block->count && in_folds(fit->folds, block->origin); row++) {
        double score = score_row(fit, block, row, values), target = block->targets[row];
        if (fit->softens_targets)
            target = fit->soft_targets[target > 0];
        double weight = weight_of(block, row) / fit->mean_weight;
        double pull = weight * (logistic(score) - target);
        for (size_t j = 0; j < fit->width; j++)
            terms[j] += pull * values[j];
        terms[fit->width] += weight * (fmax(score, 0) + log1p(exp(-fabs(score))) - target * score);
    }
}

static size_t curvature_rows(const void *context, size_t sample, float *rows, Arena *scratch) {
    (void)scratch;
    const Fit *fit = context;
    const RowBlock *block = &fit->rows->blocks[sample];
    size_t count = in_folds(fit->folds, block->origin) ? block->count : 0;
    for (size_t row = 0; row < count; row++, rows += fit->width) {
        double chance = logistic(score_row(fit, block, row, rows));
        float root = (float)sqrt(weight_of(block, row) / fit->mean_weight * chance * (1 - chance));
        for (size_t j = 0; j < fit->width; j++)
            rows[j] *= root;
    }
    return count;
}

static bool fit_open(Fit *fit, Arena *arena, Error *error) {
    size_t width = fit->width = fit->rows->dims + 1;
    fit->weights = NEW_ZERO(arena, float, width);
    fit->trial = NEW(arena, float, width);
    fit->gradient = NEW(arena, double, width + 1);
    fit->hessian = NEW(arena, double, width *width);
    fit->change = NEW(arena, double, width);
    double totals[3];
    if (!scaling_measure(fit->team, &(RowSource){.rows = fit->rows}, fit->folds, arena,
                         &fit->scaling, error) ||
        !team_sum_samples(fit->team, fit->rows->block_count, count_terms, fit, totals, 3, error))
        return false;
    fit->state.finished = totals[0] <= 0;
    fit->mean_weight = fit->state.finished ? 1 : totals[0] / totals[2];
    fit->total_weight = totals[2];
    fit->positive_weight = totals[1] / fit->mean_weight;
    return true;
}

/* The bias is all but free: its penalty only keeps it finite when there is one class. */
static double penalty_of(const Fit *fit, size_t column) {
    return column + 1 < fit->width ? fit->l2 : 1e-8;
}

static bool evaluate_trial(Fit *fit, Error *error) {
    size_t width = fit->width;
    if (!team_sum_samples(fit->team, fit->rows->block_count, loss_terms, fit, fit->gradient,
                          width + 1, error))
        return false;
    for (size_t j = 0; j <= width; j++)
        fit->gradient[j] /= fit->total_weight;
    for (size_t j = 0; j < width; j++) {
        fit->gradient[j] += penalty_of(fit, j) * fit->trial[j];
        fit->gradient[width] += penalty_of(fit, j) * square(fit->trial[j]) / 2;
    }
    return true;
}

static bool find_newton_step(Fit *fit, Error *error) {
    int width = (int)fit->width;
    GramSource source = {fit->rows->block_count, width, 0, CURVATURE_REACH, curvature_rows, fit};
    for (size_t i = 0; i < fit->rows->block_count; i++)
        source.most_rows = MAX(source.most_rows, fit->rows->blocks[i].count);
    if (!gram_sum(fit->team, &source, fit->hessian, error))
        return false;
    for (int i = 0; i < width * width; i++)
        fit->hessian[i] /= fit->total_weight;
    for (int j = 0; j < width; j++) {
        fit->hessian[j * width + j] += penalty_of(fit, j) + 1e-9;
        fit->change[j] = -fit->gradient[j];
    }
    /* LAPACK may round otherwise on another host, so all follow rank 0. */
    int failed = 0;
    if (fit->team->rank == 0)
        ON_ONE_THREAD(failed = LAPACKE_dposv(LAPACK_COL_MAJOR, 'L', width, 1, fit->hessian, width,
                                             fit->change, width));
    if (failed)
        memset(fit->change, 0, width * sizeof *fit->change);
    fit->team->broadcast(fit->team, fit->change, width * sizeof *fit->change, 0);
    return true;
}

static bool iterate(Fit *fit, Error *error) {
    size_t width = fit->width;
    memcpy(fit->trial, fit->weights, width * sizeof(float));
    if ((!fit->has_gradient && !evaluate_trial(fit, error)) || !find_newton_step(fit, error))
        return false;
    double before = fit->state.objective = fit->gradient[width];
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        for (size_t j = 0; j < width; j++)
            fit->trial[j] = (float)(fit->weights[j] + ldexp(fit->change[j], -halvings));
        if (!evaluate_trial(fit, error))
            return false;
        if (fit->gradient[width] <= before + 1e-9) {
            memcpy(fit->weights, fit->trial, width * sizeof(float));
            fit->state.objective = fit->gradient[width];
            fit->has_gradient = true;
            break;
        }
    }
    fit->state.finished =
        ++fit->state.iterations == MOST_ITERATIONS || before - fit->state.objective < 1e-6;
    return true;
}

bool logistic_train(Team *team, const char *name, const Rows *rows, FoldSet folds, double l2,
                    Arena *arena, Linear *model, Error *error) {
    Fit fit = {team, rows, folds, .l2 = l2};
    if (!fit_open(&fit, arena, error))
        return false;
    StateRegion regions[] = {{&fit.state, sizeof fit.state},
                             {fit.weights, fit.width * sizeof(float)}};
    Step step = step_begin(team, name, regions, COUNT_OF(regions));
    while (!fit.state.finished) {
        if (!iterate(&fit, error) ||
            !step_tick(&step,
                       (Report){.done = fit.state.iterations, .objective = fit.state.objective},
                       error))
            return false;
    }
    step_end(&step);
    *model = (Linear){rows->dims,        1,           fit.scaling.mean,
                      fit.scaling.scale, fit.weights, fit.weights + rows->dims};
    return true;
}

bool platt_calibrate(Team *team, const Rows *scores, FoldSet folds, Calibration *calibration,
                     Error *error) {
    SCOPED Arena arena = {0};
    Fit fit = {team, scores, folds, .l2 = 1e-8, .softens_targets = true};
    bool ok = fit_open(&fit, &arena, error);
    /* Platt's targets, from Laplace's rule of succession, keep the slope finite on separable rows.
     */
    fit.soft_targets[0] = 1 / (fit.total_weight - fit.positive_weight + 2);
    fit.soft_targets[1] = 1 - 1 / (fit.positive_weight + 2);
    while (ok && !fit.state.finished)
        ok = iterate(&fit, error);
    *calibration = (Calibration){1, 0};
    if (ok && fit.state.iterations) {
        double slope = (double)fit.weights[0] * fit.scaling.scale[0];
        *calibration = (Calibration){slope, fit.weights[1] - slope * fit.scaling.mean[0]};
    }
    return ok;
}
