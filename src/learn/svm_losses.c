#include "learn/svm_losses.h"

#include "base/simd.h"

#include <string.h>

KERNEL static int64_t find_hinges(const float *scores, const float *targets, const int16_t *weights,
                                  size_t count, int16_t *restrict coefficients) {
    int64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        int sign = 2 * (targets[i] > 0) - 1;
        int weight = weights[i] & -((float)sign * scores[i] < 1); /* a mask, or it would branch */
        coefficients[i] = (int16_t)(-sign * weight);
        total += weight;
    }
    return total;
}

static double binary_violation(const void *context, const SsvmSample *sample,
                               int16_t *coefficients) {
    (void)context;
    return (double)find_hinges(sample->scores, sample->block->targets, sample->weights,
                               sample->groups, coefficients);
}

static double binary_cost(const void *context, const SsvmSample *sample) {
    (void)context;
    int64_t total = 0;
    for (size_t i = 0; i < sample->groups; i++)
        total += ((sample->scores[i] > 0) != (sample->block->targets[i] > 0)) * sample->weights[i];
    return (double)total;
}

SsvmProblem binary_problem(const ByteRows *rows) {
    return (SsvmProblem){rows, 1, 1, binary_violation, binary_cost, NULL};
}

/* The class that scores highest when every wrong one is given `margin`. */
static int strongest_class(const float *scores, int classes, int truth, float margin) {
    int strongest = 0;
    float highest = -INFINITY;
    for (int k = 0; k < classes; k++) {
        float score = scores[k] + (k == truth ? 0 : margin);
        strongest = score > highest ? k : strongest;
        highest = MAX(highest, score);
    }
    return strongest;
}

static double multiclass_violation(const void *context, const SsvmSample *sample,
                                   int16_t *coefficients) {
    int classes = *(const int *)context;
    memset(coefficients, 0, sample->groups * classes * sizeof *coefficients);
    double total = 0;
    for (size_t i = 0; i < sample->groups; i++, coefficients += classes) {
        int truth = (int)sample->block->targets[i];
        int rival = strongest_class(sample->scores + i * classes, classes, truth, 1);
        if (rival != truth && sample->weights[i]) {
            coefficients[rival] = sample->weights[i];
            coefficients[truth] = (int16_t)-sample->weights[i];
            total += sample->weights[i];
        }
    }
    return total;
}

static double multiclass_cost(const void *context, const SsvmSample *sample) {
    int classes = *(const int *)context;
    double total = 0;
    for (size_t i = 0; i < sample->groups; i++) {
        int truth = (int)sample->block->targets[i];
        if (strongest_class(sample->scores + i * classes, classes, truth, 0) != truth)
            total += sample->weights[i];
    }
    return total;
}

SsvmProblem multiclass_problem(const ByteRows *rows, const int *classes) {
    return (SsvmProblem){rows, *classes, 1, multiclass_violation, multiclass_cost, classes};
}

/* Groups are taken a batch at a time, each group in a lane of its own. */
enum { BATCH = 64 };

static INLINE void score_candidate(const Ranking *ranking, int candidate, const float *scores,
                                   size_t count, float *restrict sums) {
    size_t rows = ranking->group_rows;
    memset(sums, 0, BATCH * sizeof *sums);
    for (size_t row = 0; row < rows; row++) {
        float factor = ranking->mix[candidate * rows + row];
        for (size_t i = 0; i < count && factor != 0; i++)
            sums[i] += factor * scores[i * rows + row];
    }
}

/* For each group, the wrong candidate that is highest with its cost, and the lowest right one. */
typedef struct {
    float rival_score[BATCH], truth_score[BATCH];
    int rival[BATCH], truth[BATCH];
} Violation;

KERNEL static void find_violations(const Ranking *ranking, const float *scores, const float *costs,
                                   size_t count, Violation *restrict violation) {
    for (size_t i = 0; i < BATCH; i++) {
        violation->rival_score[i] = -INFINITY;
        violation->truth_score[i] = INFINITY;
        violation->rival[i] = violation->truth[i] = 0;
    }
    for (int k = 0; k < ranking->candidates; k++) {
        float sums[BATCH], cost[BATCH] = {0};
        score_candidate(ranking, k, scores, count, sums);
        for (size_t i = 0; i < count; i++)
            cost[i] = costs[i * ranking->candidates + k];
        for (size_t i = 0; i < BATCH; i++) {
            float as_rival = cost[i] > 0 ? sums[i] + cost[i] : -INFINITY;
            float as_truth = cost[i] > 0 ? INFINITY : sums[i];
            violation->rival[i] = as_rival > violation->rival_score[i] ? k : violation->rival[i];
            violation->truth[i] = as_truth < violation->truth_score[i] ? k : violation->truth[i];
            violation->rival_score[i] = MAX(as_rival, violation->rival_score[i]);
            violation->truth_score[i] = MIN(as_truth, violation->truth_score[i]);
        }
    }
}

static double ranking_violation(const void *context, const SsvmSample *sample,
                                int16_t *coefficients) {
    const Ranking *ranking = context;
    size_t rows = ranking->group_rows, candidates = ranking->candidates;
    double total = 0;
    for (size_t start = 0; start < sample->groups; start += BATCH) {
        size_t count = MIN(sample->groups - start, BATCH);
        const float *costs = sample->block->targets + start * candidates;
        Violation violation;
        find_violations(ranking, sample->scores + start * rows, costs, count, &violation);
        for (size_t i = 0; i < count; i++) {
            int weight =
                (violation.rival_score[i] > violation.truth_score[i]) * sample->weights[start + i];
            const int8_t *rival = ranking->mix + violation.rival[i] * rows;
            const int8_t *truth = ranking->mix + violation.truth[i] * rows;
#pragma GCC unroll 1
            for (size_t row = 0; row < rows; row++)
                *coefficients++ = (int16_t)(weight * (rival[row] - truth[row]));
            total += (double)weight * costs[i * candidates + violation.rival[i]];
        }
    }
    return total;
}

static double ranking_cost(const void *context, const SsvmSample *sample) {
    const Ranking *ranking = context;
    double total = 0;
    for (size_t group = 0; group < sample->groups; group++) {
        const float *scores = sample->scores + group * ranking->group_rows;
        float highest = -INFINITY, cost = 0;
        for (int k = 0; k < ranking->candidates; k++) {
            float sum[BATCH];
            score_candidate(ranking, k, scores, 1, sum);
            if (sum[0] > highest) {
                highest = sum[0];
                cost = sample->block->targets[group * ranking->candidates + k];
            }
        }
        total += (double)sample->weights[group] * cost;
    }
    return total;
}

SsvmProblem ranking_problem(const ByteRows *rows, const Ranking *ranking) {
    return (SsvmProblem){rows, 1, ranking->group_rows, ranking_violation, ranking_cost, ranking};
}
