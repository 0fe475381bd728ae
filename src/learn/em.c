#include "learn/em.h"

#include "learn/step.h"
#include "model/softmax.h"
#include "solve/cholesky.h"

#include <string.h>

enum { MOST_ITERATIONS = 60 };
static const double TOLERANCE = 1e-3; /* of the mean log likelihood */
static const double LEAST_VARIANCE = 1e-6, PRIOR_SAMPLES_PER_DIM = 0.5;

typedef struct {
    const Rows *rows;
    FoldSet folds;
    Mixture mixture;
    double *shares, *means, *factors; /* the mixture's */
    size_t side;
    /* Moments are taken about the prior's mean. */
    double prior_samples, *prior_mean, *prior_covariance;
} Fit;

/* Of (1, v, D): a lower triangle by rows. The sums are the log likelihood, the count, and these. */
static size_t moment_count(const Fit *fit) {
    return (fit->side + 1) * (fit->side + 2) / 2;
}

static void add_row(const Fit *fit, const float *features, double target, double *terms) {
    double chances[MIXTURE_MOST_CLUSTERS] = {0}, point[MIXTURE_MOST_DIMS + 2] = {1};
    for (int k = 0; k < fit->mixture.clusters; k++) {
        Conditional part = mixture_cluster(&fit->mixture, k, features);
        chances[k] =
            part.log_density - log(part.sigma) - square((target - part.mean) / part.sigma) / 2;
    }
    *terms++ += softmax(chances, fit->mixture.clusters);
    *terms++ += 1;
    for (size_t j = 0; j < fit->side; j++)
        point[1 + j] = (j + 1 < fit->side ? features[j] : target) - fit->prior_mean[j];
    for (int k = 0; k < fit->mixture.clusters; k++)
        for (size_t i = 0; i <= fit->side; i++)
            for (size_t j = 0; j <= i; j++)
                *terms++ += chances[k] * point[i] * point[j];
}

static void expect(void *context, size_t sample, double *terms, Arena *scratch) {
    (void)scratch;
    const Fit *fit = context;
    const RowBlock *block = &fit->rows->blocks[sample];
    for (size_t row = 0; in_folds(fit->folds, block->origin) && row < block->count; row++)
        add_row(fit, block->features + row * fit->rows->dims, block->targets[row], terms);
}

static bool maximise(const Fit *fit, size_t cluster, const double *moments, double count) {
    size_t side = fit->side;
    double *mean = fit->means + cluster * side, *factor = fit->factors + cluster * side * side;
    double weight = moments[0] + fit->prior_samples;
    fit->shares[cluster] = (moments[0] + 1) / (count + fit->mixture.clusters);
    for (size_t i = 0; i < side; i++) {
        const double *row = moments + (i + 1) * (i + 2) / 2;
        mean[i] = row[0] / weight;
        for (size_t j = 0; j <= i; j++)
            factor[i * side + j] =
                (row[1 + j] + fit->prior_samples * fit->prior_covariance[i * side + j]) / weight -
                mean[i] * mean[j];
        factor[i * side + i] += LEAST_VARIANCE * (1 + fabs(factor[i * side + i]));
    }
    for (size_t i = 0; i < side; i++)
        mean[i] += fit->prior_mean[i];
    return cholesky_factor(factor, (int)side);
}

static void start(Fit *fit, const Mixture *prior, Arena *arena) {
    size_t side = fit->side, clusters = fit->mixture.clusters;
    fit->prior_samples = prior ? PRIOR_SAMPLES_PER_DIM * (double)side : LEAST_VARIANCE;
    fit->prior_mean =
        prior ? NEW_COPY(arena, double, prior->means, side) : NEW_ZERO(arena, double, side);
    fit->prior_covariance = NEW_ZERO(arena, double, side *side);
    for (size_t i = 0; prior && i < side; i++)
        for (size_t j = 0; j <= i; j++)
            for (size_t k = 0; k <= j; k++)
                fit->prior_covariance[i * side + j] +=
                    prior->factors[i * side + k] * prior->factors[j * side + k];
    for (size_t k = 0; k < clusters; k++) {
        double *mean = fit->means + k * side, *factor = fit->factors + k * side * side;
        fit->shares[k] = 1. / (double)clusters;
        memcpy(mean, fit->prior_mean, side * sizeof *mean);
        /* Without a slope, a cluster starts with the samples near its own D. */
        for (size_t i = 0; i + 1 < side; i++)
            factor[i * side + i] = sqrt(fit->prior_covariance[i * side + i] + LEAST_VARIANCE);
        double spread = sqrt(fit->prior_covariance[side * side - 1] + LEAST_VARIANCE);
        mean[side - 1] += spread * 3 * (((double)k + 0.5) / (double)clusters - 0.5);
        factor[side * side - 1] = spread / (double)clusters;
    }
}

bool em_train(Team *team, const Rows *rows, FoldSet folds, const EmSettings *settings, Arena *arena,
              Mixture *mixture, Error *error) {
    size_t side = (size_t)rows->dims + 1, clusters = settings->clusters;
    size_t size = clusters * (1 + side + side * side);
    Fit fit = {.rows = rows, .folds = folds, .side = side, .shares = NEW_ZERO(arena, double, size)};
    fit.means = fit.shares + clusters;
    fit.factors = fit.means + clusters * side;
    *mixture = fit.mixture =
        (Mixture){settings->clusters, rows->dims, fit.shares, fit.means, fit.factors};
    ArenaMark mark = arena_mark(arena);
    start(&fit, settings->prior, arena);
    size_t width = 2 + clusters * moment_count(&fit), limit = clusters > 1 ? MOST_ITERATIONS : 1;
    double *totals = NEW(arena, double, width);
    struct {
        size_t iterations;
        double likelihood, change;
    } state = {0, -INFINITY, INFINITY};
    StateRegion regions[] = {{&state, sizeof state}, {fit.shares, size * sizeof(double)}};
    Step step = step_begin(team, settings->name, regions, COUNT_OF(regions));
    while (state.iterations < limit && state.change > TOLERANCE) {
        if (!team_sum_samples(team, rows->block_count, expect, &fit, totals, width, error))
            return false;
        for (size_t k = 0; k < clusters; k++)
            if (!maximise(&fit, k, totals + 2 + k * moment_count(&fit), totals[1]))
                return fail(error, "%s: the features are not finite", settings->name);
        double likelihood = totals[0] / MAX(totals[1], 1);
        state.change = fabs(likelihood - state.likelihood);
        state.likelihood = likelihood;
        if (!step_tick(&step, (Report){.done = ++state.iterations, .objective = -likelihood},
                       error))
            return false;
    }
    step_end(&step);
    arena_rewind(arena, mark);
    return true;
}
