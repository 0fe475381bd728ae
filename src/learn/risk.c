#include "learn/risk.h"

#include "base/simd.h"

#include <omp.h>
#include <string.h>

enum { MEAN_WEIGHT = 64, SCORES_IN_A_TURN = 4096, ROWS_AT_ONCE = 4, ROWS_TO_PREFETCH = 64 };

typedef struct {
    SsvmSample sample;
    size_t index, score_count;
    float *scores, *rates;
    int16_t *coefficients; /* that it has in the running plane */
} Share;

enum { SUM_VALUE, SUM_SLOPE, SUM_COUNT };

typedef struct {
    _Alignas(ARENA_ALIGNMENT) Fixed sums[SUM_COUNT];
    int64_t *plane; /* this thread's part of the sum of coefficient * row */
    float *scores;
    int16_t *coefficients;
    uint32_t *changed;
} Worker;

struct Risk {
    Team *team;
    SsvmProblem problem;
    size_t dims, threads, share_count, chosen_count, turn;
    Share *shares, **chosen;
    Worker *workers;
    FoldSet folds; /* of the chosen shares */
    double total_weight;
    ByteWeights coarse, fine;
    double *remainder;
    int64_t *message;
    double at, move_to;
};

static double mean_weight(Team *team, const Rows *rows, int group_rows) {
    Fixed sums[2] = {0};
    for (size_t i = 0; i < rows->block_count; i++) {
        const RowBlock *block = &rows->blocks[i];
        if (!in_folds(TRAINING_FOLDS, block->origin))
            continue;
        double sum = 0, count = 0;
        for (size_t group = 0; group < block->count / group_rows; group++) {
            double weight = block->weights ? block->weights[group] : 1;
            sum += weight;
            count += weight > 0;
        }
        fixed_add(&sums[0], sum);
        fixed_add(&sums[1], count);
    }
    team->sum(team, (int64_t *)sums, 4);
    return fixed_value(sums[0]) > 0 ? fixed_value(sums[0]) / fixed_value(sums[1]) : 1;
}

static Share share_new(const SsvmProblem *problem, size_t index, double weight_unit, Arena *bulk) {
    const RowBlock *block = &problem->rows->rows.blocks[index];
    size_t groups = block->count / problem->group_rows, count = block->count * problem->outputs;
    int16_t *weights = NEW(bulk, int16_t, groups);
    for (size_t group = 0; group < groups; group++) {
        double weight = (block->weights ? block->weights[group] : 1) / weight_unit;
        weights[group] = (int16_t)(weight > 0 ? CLAMP(weight, 1, SSVM_MOST_WEIGHT) + 0.5 : 0);
    }
    float *scores = NEW(bulk, float, count);
    return (Share){{block, groups, weights, scores}, index, count, scores, NEW(bulk, float, count),
                   NEW(bulk, int16_t, count)};
}

Risk *risk_new(Team *team, const SsvmProblem *problem, Arena *bulk) {
    const Rows *rows = &problem->rows->rows;
    size_t dims = (size_t)problem->outputs * problem->rows->stride, threads = omp_get_max_threads();
    Risk *risk = NEW(bulk, Risk, 1);
    *risk = (Risk){team,
                   *problem,
                   dims,
                   threads,
                   rows->block_count,
                   .shares = NEW(bulk, Share, rows->block_count),
                   .chosen = NEW(bulk, Share *, rows->block_count),
                   .workers = NEW(bulk, Worker, threads),
                   .coarse = {problem->outputs, 0, NEW(bulk, int16_t, dims)},
                   .fine = {problem->outputs, 0, NEW(bulk, int16_t, dims)},
                   .remainder = NEW(bulk, double, dims),
                   .message = NEW(bulk, int64_t, dims + 2 * SUM_COUNT)};
    double weight_unit = mean_weight(team, rows, problem->group_rows) / MEAN_WEIGHT;
    size_t most = 1;
    for (size_t i = 0; i < rows->block_count; i++) {
        risk->shares[i] = share_new(problem, i, weight_unit, bulk);
        most = MAX(most, risk->shares[i].score_count);
    }
    risk->turn = CLAMP(SCORES_IN_A_TURN / most, 1, rows->block_count / (8 * threads) + 1);
    for (size_t i = 0; i < threads; i++)
        risk->workers[i] = (Worker){.plane = NEW(bulk, int64_t, dims),
                                    .scores = NEW(bulk, float, most),
                                    .coefficients = NEW_ZERO(bulk, int16_t, most),
                                    .changed = NEW(bulk, uint32_t, most + 1)};
    return risk;
}

typedef void Visit(const Risk *risk, Share *share, Worker *worker);

static void visit_all(Risk *risk, Visit *visit) {
    for (size_t i = 0; i < risk->threads; i++)
        memset(risk->workers[i].sums, 0, sizeof risk->workers[i].sums);
#pragma omp parallel for schedule(guided, risk->turn) num_threads(risk->threads)
    for (size_t i = 0; i < risk->chosen_count; i++)
        visit(risk, risk->chosen[i], &risk->workers[omp_get_thread_num()]);
}

/* Adds up the sums of all threads and ranks, and with them the first `cells` of the plane. */
static void exchange(Risk *risk, size_t cells, double *totals) {
    int64_t *message = risk->message, *sums = message + cells;
    memset(message, 0, (cells + 2 * SUM_COUNT) * sizeof *message);
    for (const Worker *worker = risk->workers; worker < risk->workers + risk->threads; worker++) {
        for (size_t i = 0; i < cells; i++)
            message[i] += worker->plane[i];
        for (int i = 0; i < SUM_COUNT; i++) {
            sums[2 * i] += worker->sums[i].whole;
            sums[2 * i + 1] += worker->sums[i].fraction;
        }
    }
    risk->team->sum(risk->team, message, cells + 2 * SUM_COUNT);
    for (int i = 0; i < SUM_COUNT; i++)
        totals[i] = fixed_value((Fixed){sums[2 * i], sums[2 * i + 1]}) / risk->total_weight;
}

static void place_share(const Risk *risk, Share *share, Worker *worker) {
    memset(share->scores, 0, share->score_count * sizeof(float));
    memset(share->rates, 0, share->score_count * sizeof(float));
    byte_rows_score(risk->problem.rows, &risk->coarse, share->index, share->scores);
    byte_rows_score(risk->problem.rows, &risk->fine, share->index, share->scores);
    for (size_t group = 0; group < share->sample.groups; group++)
        worker->sums[SUM_VALUE].whole += share->sample.weights[group];
}

static void choose(Risk *risk, FoldSet folds) {
    risk->chosen_count = 0;
    for (Share *share = risk->shares; share < risk->shares + risk->share_count; share++) {
        if (share->sample.groups && in_folds(folds, share->sample.block->origin)) {
            memset(share->coefficients, 0, share->score_count * sizeof(int16_t));
            risk->chosen[risk->chosen_count++] = share;
        }
    }
    for (size_t i = 0; i < risk->threads; i++)
        memset(risk->workers[i].plane, 0, risk->dims * sizeof(int64_t));
    risk->folds = folds;
}

bool risk_place(Risk *risk, FoldSet folds, const double *weights) {
    if (folds != risk->folds)
        choose(risk, folds);
    /* Sixteen bits do for a step, but the point takes two such terms. */
    memcpy(risk->remainder, weights, risk->dims * sizeof *weights);
    byte_weights_round(risk->problem.rows, risk->remainder, &risk->coarse);
    for (size_t i = 0; i < risk->dims; i++)
        risk->remainder[i] = weights[i] - risk->remainder[i];
    byte_weights_round(risk->problem.rows, risk->remainder, &risk->fine);
    visit_all(risk, place_share);
    double totals[SUM_COUNT];
    risk->total_weight = 1;
    exchange(risk, 0, totals);
    risk->total_weight = totals[SUM_VALUE];
    return risk->total_weight > 0;
}

static void aim_share(const Risk *risk, Share *share, Worker *worker) {
    (void)worker;
    memset(share->rates, 0, share->score_count * sizeof(float));
    byte_rows_score(risk->problem.rows, &risk->coarse, share->index, share->rates);
}

void risk_aim(Risk *risk, double *direction) {
    byte_weights_round(risk->problem.rows, direction, &risk->coarse);
    visit_all(risk, aim_share);
}

/* Leaves the coefficients with the worker, and returns the constant term. */
static double find_violation(const Risk *risk, const Share *share, Worker *worker) {
    memcpy(worker->scores, share->scores, share->score_count * sizeof(float));
    add_scaled(worker->scores, share->rates, (float)risk->at, share->score_count);
    SsvmSample moved = share->sample;
    moved.scores = worker->scores;
    return risk->problem.most_violated(risk->problem.context, &moved, worker->coefficients);
}

KERNEL static void to_floats(const int16_t *values, size_t count, float *restrict floats) {
    for (size_t i = 0; i < count; i++)
        floats[i] = values[i];
}

static void probe_share(const Risk *risk, Share *share, Worker *worker) {
    double offset = find_violation(risk, share, worker);
    float *coefficients = worker->scores;
    to_floats(worker->coefficients, share->score_count, coefficients);
    double slope = dot(coefficients, share->rates, share->score_count);
    double at_start = offset + dot(coefficients, share->scores, share->score_count);
    fixed_add(&worker->sums[SUM_VALUE], at_start + risk->at * slope);
    fixed_add(&worker->sums[SUM_SLOPE], slope);
}

Probe risk_probe(Risk *risk, double at) {
    double totals[SUM_COUNT];
    risk->at = at;
    visit_all(risk, probe_share);
    exchange(risk, 0, totals);
    return (Probe){at, totals[SUM_VALUE], totals[SUM_SLOPE]};
}

KERNEL static void add_rows(int64_t *restrict plane, const int8_t *const *rows,
                            const int32_t *factors, size_t stride) {
    const int8_t *first = rows[0], *second = rows[1], *third = rows[2], *fourth = rows[3];
    for (size_t j = 0; j < stride; j++)
        plane[j] += factors[0] * first[j] + factors[1] * second[j] + factors[2] * third[j] +
                    factors[3] * fourth[j];
}

/* Brings one output's part of the running plane up to the worker's coefficients. */
static void update_plane(const Risk *risk, const Share *share, Worker *worker, size_t output) {
    size_t outputs = risk->problem.outputs, stride = risk->problem.rows->stride, count = 0;
    const int16_t *now = worker->coefficients + output, *before = share->coefficients + output;
    const int8_t *bytes = risk->problem.rows->bytes[share->index];
    for (size_t row = 0; row < share->sample.block->count; row++) {
        worker->changed[count] = (uint32_t)row;
        count += now[row * outputs] != before[row * outputs];
    }
    for (size_t i = 0; i < MIN(count, ROWS_TO_PREFETCH); i++) { /* they are scattered */
        for (size_t line = 0; line < stride; line += ARENA_ALIGNMENT)
            __builtin_prefetch(bytes + worker->changed[i] * stride + line);
    }
    for (size_t start = 0; start < count; start += ROWS_AT_ONCE) {
        const int8_t *rows[ROWS_AT_ONCE];
        int32_t factors[ROWS_AT_ONCE];
        for (size_t i = 0; i < ROWS_AT_ONCE; i++) {
            size_t row = worker->changed[MIN(start + i, count - 1)];
            rows[i] = bytes + row * stride;
            factors[i] = start + i < count ? now[row * outputs] - before[row * outputs] : 0;
        }
        add_rows(worker->plane + output * stride, rows, factors, stride);
    }
}

static void cut_share(const Risk *risk, Share *share, Worker *worker) {
    fixed_add(&worker->sums[SUM_VALUE], find_violation(risk, share, worker));
    for (int output = 0; output < risk->problem.outputs; output++)
        update_plane(risk, share, worker, output);
    memcpy(share->coefficients, worker->coefficients, share->score_count * sizeof(int16_t));
    add_scaled(share->scores, share->rates, (float)risk->move_to, share->score_count);
}

double risk_cut(Risk *risk, double cut_at, double move_to, double *normal) {
    double totals[SUM_COUNT];
    risk->at = cut_at;
    risk->move_to = move_to;
    visit_all(risk, cut_share);
    exchange(risk, risk->dims, totals);
    size_t stride = risk->problem.rows->stride;
    for (size_t start = 0; start < risk->dims; start += stride) {
        for (size_t j = 0; j < stride; j++)
            normal[start + j] =
                (double)risk->message[start + j] * risk->problem.rows->step[j] / risk->total_weight;
    }
    return totals[SUM_VALUE];
}

static void add_error(const Risk *risk, Share *share, Worker *worker) {
    fixed_add(&worker->sums[SUM_VALUE],
              risk->problem.prediction_cost(risk->problem.context, &share->sample));
}

double risk_error(Risk *risk) {
    double totals[SUM_COUNT];
    visit_all(risk, add_error);
    exchange(risk, 0, totals);
    return totals[SUM_VALUE];
}
