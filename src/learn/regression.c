#include "learn/regression.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "learn/gram.h"
#include "learn/one_thread.h"
#include "learn/step.h"
#include "solve/cholesky.h"
#include "solve/nonnegative.h"

#include <lapacke.h>
#include <string.h>

enum { TUNING_GROUPS = 5, MOST_DESCENTS = 30 };
static const double RIDGES[] = {0.00025, 0.001, 0.004, 0.016, 0.06, 0.25, 1};
static const double BLIND_RIDGE = 0.25; /* when nothing is held out */

/* One group's rows, and room to solve for its weights. */
typedef struct {
    Team *team;
    const Regression *problem;
    int group, size; /* size = dims + 1 */
    FoldSet folds;
    double *gram;   /* (size + 1) x (size + 1), the targets last */
    double *factor; /* of the penalised normal equations */
    double *penalty, *weights;
    RegressionLoss loss;
    double ridge;
    Arena arena;
} Fitter;

static Fitter fitter_new(Team *team, const Regression *problem) {
    Fitter fitter = {team, problem, .size = problem->dims + 1, .folds = TRAINING_FOLDS};
    size_t size = fitter.size;
    fitter.gram = NEW(&fitter.arena, double, (size + 1) * (size + 1));
    fitter.factor = NEW(&fitter.arena, double, size *size);
    fitter.penalty = NEW(&fitter.arena, double, size);
    fitter.weights = NEW(&fitter.arena, double, size);
    return fitter;
}

static size_t fill_group(const void *context, size_t sample, float *rows, Arena *scratch) {
    (void)scratch;
    const Fitter *fitter = context;
    const Regression *problem = fitter->problem;
    if (!in_folds(fitter->folds, problem->origins[sample]))
        return 0;
    return problem->fill(problem->context, sample, fitter->group, rows);
}

static int mirrored(const Regression *problem, int index) {
    return problem->mirror && index < problem->dims ? problem->mirror[index] : index;
}

static bool sum_gram(const Fitter *fitter, double *gram, Error *error) {
    const Regression *problem = fitter->problem;
    int stride = fitter->size + 1;
    GramSource source = {problem->samples, stride,     problem->most_rows,
                         problem->reach,   fill_group, fitter};
    if (!gram_sum(fitter->team, &source, gram, error))
        return false;
    for (int i = 0; problem->mirror && i < stride; i++) {
        if (mirrored(problem, i) < i)
            continue;
        double *row = gram + i * stride, *twin = gram + mirrored(problem, i) * stride;
        for (int j = 0; j < stride; j++)
            row[j] = twin[mirrored(problem, j)] = (row[j] + twin[mirrored(problem, j)]) / 2;
    }
    return true;
}

static double row_count(const Fitter *fitter, const double *gram) {
    return gram[(fitter->size - 1) * (fitter->size + 2)];
}

/* Rank 0 alone has the factor, since LAPACK rounds differently on different CPUs. */
static void solve_factored(const Fitter *fitter, double *vector) {
    if (fitter->team->rank == 0)
        cholesky_solve(fitter->factor, fitter->size, vector);
    fitter->team->broadcast(fitter->team, vector, fitter->size * sizeof *vector, 0);
}

/* The penalty never falls to nothing, so that few rows or a constant feature do no harm. */
static bool solve_squares(const Fitter *fitter, double ridge, Error *error) {
    int size = fitter->size, stride = size + 1;
    double count = row_count(fitter, fitter->gram);
    for (int i = 0; i < size; i++) {
        const double *row = fitter->gram + i * stride;
        double variance = row[i] / count - square(row[size - 1] / count);
        fitter->penalty[i] = i + 1 < size ? ridge * (count + size) * (MAX(variance, 0) + 1e-3) : 0;
        memcpy(fitter->factor + i * size, row, (i + 1) * sizeof *row);
        fitter->factor[i * size + i] += fitter->penalty[i];
        fitter->weights[i] = row[size];
    }
    int fault = 0;
    if (fitter->team->rank == 0)
        ON_ONE_THREAD(fault =
                          LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', size, fitter->factor, size));
    if (team_total(fitter->team, fault != 0))
        return fail(error, "%s: the normal equations are singular", fitter->problem->name);
    solve_factored(fitter, fitter->weights);
    return true;
}

static double squared_error(const Fitter *fitter, const double *gram) {
    int size = fitter->size, stride = size + 1;
    double sum = gram[size * stride + size];
    for (int i = 0; i < size; i++) {
        const double *row = gram + i * stride;
        double product = row[i] * fitter->weights[i] - 2 * row[size];
        for (int j = 0; j < i; j++)
            product += 2 * row[j] * fitter->weights[j];
        sum += fitter->weights[i] * product;
    }
    return MAX(sum, 0);
}

typedef struct {
    size_t done;
    double rows, errors[COUNT_OF(RIDGES)];
} Trials;

static bool try_ridges(Fitter *fitter, Split split, double *held_out, Trials *trials,
                       Error *error) {
    fitter->folds = split.held_out;
    if (!sum_gram(fitter, held_out, error))
        return false;
    if (row_count(fitter, held_out) == 0)
        return true;
    fitter->folds = split.fit;
    if (!sum_gram(fitter, fitter->gram, error))
        return false;
    if (row_count(fitter, fitter->gram) == 0)
        return true;
    trials->rows += row_count(fitter, held_out);
    for (size_t i = 0; i < COUNT_OF(RIDGES); i++) {
        if (!solve_squares(fitter, RIDGES[i], error))
            return false;
        trials->errors[i] += squared_error(fitter, held_out);
    }
    return true;
}

bool regression_tune(Team *team, const Regression *problem, Split split, Ridge *ridge,
                     Error *error) {
    Fitter fitter = fitter_new(team, problem);
    double *held_out = NEW(&fitter.arena, double, (size_t)(fitter.size + 1) * (fitter.size + 1));
    Trials trials = {0};
    StateRegion state = {&trials, sizeof trials};
    Step step = step_begin(team, "ridge", &state, 1);
    size_t total = MIN(problem->groups, TUNING_GROUPS);
    bool ok = true;
    while (ok && trials.done < total) {
        fitter.group = (int)((2 * trials.done++ + 1) * problem->groups / (2 * total));
        ok = try_ridges(&fitter, split, held_out, &trials, error) &&
             step_tick(&step, (Report){.done = trials.done, .total = total}, error);
    }
    arena_free(&fitter.arena);
    if (!ok)
        return false;
    step_end(&step);
    size_t best = 0;
    for (size_t i = 0; i < COUNT_OF(RIDGES); i++)
        best = trials.errors[i] < trials.errors[best] ? i : best;
    *ridge = trials.rows > 0 ? (Ridge){RIDGES[best], sqrt(trials.errors[best] / trials.rows)}
                             : (Ridge){BLIND_RIDGE, NAN};
    return true;
}

/* A robust loss is multiplied by `scale`, which gives it the curvature of least squares, and so the
 * same shrinkage from the same penalty. */
typedef struct {
    const Fitter *fitter;
    double scale;
    float *weights;
} Descent;

/* The gradient, then the loss. */
static void add_losses(void *context, size_t sample, double *terms, Arena *scratch) {
    const float most_growth = 1.5f; /* past it, the fractional loss goes on straight */
    const Descent *descent = context;
    int size = descent->fitter->size;
    float *row = NEW(scratch, float, descent->fitter->problem->most_rows *(size + 1));
    float *gradient = NEW_ZERO(scratch, float, size);
    for (size_t left = fill_group(descent->fitter, sample, row, scratch); left--; row += size + 1) {
        float residual = dot(row, descent->weights, size) - row[size], slope = 1;
        if (descent->fitter->loss == REGRESS_FRACTIONAL) {
            slope = expf(MIN(residual, most_growth));
            residual = slope * (1 + MAX(residual - most_growth, 0)) - 1;
        }
        double rounded = sqrt(square(residual) + square(0.01 * descent->scale));
        add_scaled(gradient, row, (float)(slope * residual / rounded), size);
        terms[size] += rounded;
    }
    for (int i = 0; i < size; i++)
        terms[i] = gradient[i];
}

/* Sets the penalised gradient at `weights`, and after it the objective. */
static bool evaluate(Descent *descent, const double *weights, double *result, Error *error) {
    const Fitter *fitter = descent->fitter;
    int size = fitter->size;
    for (int i = 0; i < size; i++)
        descent->weights[i] = (float)weights[i];
    if (!team_sum_samples(fitter->team, fitter->problem->samples, add_losses, descent, result,
                          size + 1, error))
        return false;
    for (int i = 0; i < size; i++) {
        int twin = mirrored(fitter->problem, i);
        if (twin > i)
            result[i] = result[twin] = (result[i] + result[twin]) / 2;
    }
    result[size] *= descent->scale;
    for (int i = 0; i < size; i++) {
        result[i] = descent->scale * result[i] + fitter->penalty[i] * weights[i];
        result[size] += fitter->penalty[i] * square(weights[i]) / 2;
    }
    return true;
}

/* Each step's length is the one that would have been best for the step before, by the secant. */
static bool descend(Fitter *fitter, Error *error) {
    int size = fitter->size;
    Arena *arena = &fitter->arena;
    double rms = sqrt(squared_error(fitter, fitter->gram) / row_count(fitter, fitter->gram));
    Descent descent = {fitter, sqrt(M_PI / 2) * MAX(rms, 1e-3), NEW(arena, float, size)};
    double *here = NEW(arena, double, size + 1), *there = NEW(arena, double, size + 1);
    double *direction = NEW(arena, double, size), *trial = NEW(arena, double, size), length = 1;
    if (!evaluate(&descent, fitter->weights, here, error))
        return false;
    for (int step = 0; step < MOST_DESCENTS; step++) {
        memcpy(direction, here, size * sizeof *here);
        solve_factored(fitter, direction);
        double slope = 0, slope_there = 0;
        for (int i = 0; i < size; i++) {
            slope += direction[i] * here[i];
            trial[i] = fitter->weights[i] - length * direction[i];
        }
        if (slope < 1e-4 * here[size])
            break;
        if (!evaluate(&descent, trial, there, error))
            return false;
        for (int i = 0; i < size; i++)
            slope_there += direction[i] * there[i];
        double secant = slope > slope_there ? slope / (slope - slope_there) : 2;
        bool better = there[size] < here[size];
        length *= CLAMP(secant, 0.1, better ? 2 : 0.5);
        if (better) {
            memcpy(fitter->weights, trial, size * sizeof *trial);
            memcpy(here, there, (size + 1) * sizeof *there);
        }
    }
    return true;
}

static bool solve_with_loss(Fitter *fitter, Error *error) {
    return solve_squares(fitter, fitter->ridge, error) &&
           (fitter->loss == REGRESS_SQUARED || descend(fitter, error));
}

static bool solve_nonnegative(Fitter *fitter, Error *error) {
    (void)error;
    int size = fitter->size;
    nonnegative_solve(fitter->gram, size + 1, fitter->gram + size * (size + 1), size,
                      &fitter->arena, fitter->weights);
    return true;
}

static void fill_empty_groups(const bool *fitted, int groups, size_t size, float *weights) {
    for (int group = 0; group < groups; group++) {
        int nearest = -1;
        for (int other = 0; other < groups; other++)
            if (fitted[other] && (nearest < 0 || abs(other - group) < abs(nearest - group)))
                nearest = other;
        if (nearest >= 0 && nearest != group)
            memcpy(weights + group * size, weights + nearest * size, size * sizeof *weights);
    }
}

/* Frees the fitter. */
static bool fit_groups(Fitter *fitter, bool (*solve)(Fitter *, Error *), float *weights,
                       Error *error) {
    size_t groups = fitter->problem->groups, size = fitter->size, done = 0;
    bool *fitted = NEW_ZERO(&fitter->arena, bool, groups), ok = true;
    memset(weights, 0, groups * size * sizeof *weights);
    StateRegion state[] = {
        {&done, sizeof done}, {fitted, groups}, {weights, groups * size * sizeof *weights}};
    Step step = step_begin(fitter->team, fitter->problem->name, state, COUNT_OF(state));
    while (ok && done < groups) {
        ArenaMark mark = arena_mark(&fitter->arena);
        fitter->group = (int)done;
        ok = sum_gram(fitter, fitter->gram, error);
        fitted[done] = ok && row_count(fitter, fitter->gram) > 0;
        ok = ok && (!fitted[done] || solve(fitter, error));
        for (size_t i = 0; ok && fitted[done] && i < size; i++)
            weights[done * size + i] = (float)fitter->weights[i];
        arena_rewind(&fitter->arena, mark);
        ok = ok && step_tick(&step, (Report){.done = ++done, .total = groups}, error);
    }
    if (ok) {
        step_end(&step);
        fill_empty_groups(fitted, (int)groups, size, weights);
    }
    arena_free(&fitter->arena);
    return ok;
}

bool regression_fit(Team *team, const Regression *problem, RegressionLoss loss, double ridge,
                    float *weights, Error *error) {
    Fitter fitter = fitter_new(team, problem);
    fitter.loss = loss;
    fitter.ridge = ridge;
    return fit_groups(&fitter, solve_with_loss, weights, error);
}

bool regression_fit_nonnegative(Team *team, const Regression *problem, float *weights,
                                Error *error) {
    Fitter fitter = fitter_new(team, problem);
    return fit_groups(&fitter, solve_nonnegative, weights, error);
}
