#include "learn/choice.h"

#include "solve/cholesky.h"

#include <string.h>

enum { MOST_PASSES = 40 };
static const double TOLERANCE = 1e-4;

typedef struct {
    const ChoiceSource *source;
    const double *weights;
} Trial;

/* The loss, the gradient, and the lower triangle of the Hessian by rows. */
static size_t term_count(size_t dims) {
    return 1 + dims + dims * (dims + 1) / 2;
}

static void sample_terms(void *context, size_t sample, double *terms, Arena *scratch) {
    const Trial *trial = context;
    size_t choices = trial->source->choices, dims = trial->source->dims;
    double *features = NEW_ZERO(scratch, double, choices *dims);
    double *truth = NEW_ZERO(scratch, double, choices), *chances = NEW(scratch, double, choices);
    trial->source->fill(trial->source->context, sample, features, truth);
    if (truth[highest_score(truth, (int)choices)] <= 0)
        return;
    choice_probabilities(features, trial->weights, (int)choices, (int)dims, chances);
    double *mean = NEW_ZERO(scratch, double, dims);
    for (size_t c = 0; c < choices; c++) {
        terms[0] -= truth[c] * log(MAX(chances[c], 1e-300));
        for (size_t j = 0; j < dims; j++) {
            mean[j] += chances[c] * features[c * dims + j];
            terms[1 + j] += (chances[c] - truth[c]) * features[c * dims + j];
        }
    }
    for (size_t i = 0; i < dims; i++) {
        double *row = terms + 1 + dims + i * (i + 1) / 2;
        for (size_t j = 0; j <= i; j++)
            row[j] = -mean[i] * mean[j];
        for (size_t c = 0; c < choices; c++)
            for (size_t j = 0; features[c * dims + i] != 0 && j <= i; j++)
                row[j] += chances[c] * features[c * dims + i] * features[c * dims + j];
    }
}

/* Returns the fall in the objective that the step promises. */
static double newton_step(const ChoiceSource *source, const double *totals, double *hessian,
                          double *step) {
    int dims = source->dims;
    const double *gradient = totals + 1, *triangle = gradient + dims;
    for (int i = 0; i < dims; i++) {
        step[i] = -gradient[i];
        for (int j = 0; j <= i; j++)
            hessian[i * dims + j] = *triangle++ + (i == j ? source->penalty : 0);
    }
    if (!cholesky_factor(hessian, dims))
        return 0;
    cholesky_solve(hessian, dims, step);
    double fall = 0;
    for (int i = 0; i < dims; i++)
        fall -= gradient[i] * step[i] / 2;
    return fall;
}

bool choice_train(Team *team, const ChoiceSource *source, double *weights, Error *error) {
    SCOPED Arena arena = {0};
    size_t dims = source->dims;
    const double *prior = NEW_COPY(&arena, double, weights, dims);
    double *tried = NEW(&arena, double, dims), *step = NEW_ZERO(&arena, double, dims);
    double *totals = NEW(&arena, double, term_count(dims)),
           *hessian = NEW(&arena, double, dims *dims);
    Trial trial = {source, tried};
    double lowest = INFINITY, length = 1;
    bool ok = true;
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        for (size_t j = 0; j < dims; j++)
            tried[j] = weights[j] + length * step[j];
        ok = team_sum_samples(team, source->samples, sample_terms, &trial, totals, term_count(dims),
                              error);
        if (!ok)
            break;
        for (size_t j = 0; j < dims; j++) {
            totals[0] += source->penalty * square(tried[j] - prior[j]) / 2;
            totals[1 + j] += source->penalty * (tried[j] - prior[j]);
        }
        if (totals[0] > lowest) {
            length /= 2;
            continue;
        }
        memcpy(weights, tried, dims * sizeof *weights);
        lowest = totals[0];
        length = 1;
        if (newton_step(source, totals, hessian, step) < TOLERANCE)
            break;
    }
    weights[0] = MAX(weights[0], prior[0] / 10);
    return ok;
}
