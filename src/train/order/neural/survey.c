#include "train/order/neural/survey.h"

#include "base/buffer.h"
#include "base/input_limits.h"
#include "learn/pca.h"
#include "tasks/depth/neural/maps.h"
#include "tasks/order/neural/token_cues.h"
#include "tasks/order/task.h"

enum { SURVEYED_SAMPLES = 96, TOKEN_STRIDE = 3 };

typedef struct {
    const NeuralModel *network;
    size_t total;
} Survey;

static bool is_surveyed(const Survey *survey, Origin origin) {
    return in_folds(TRAINING_FOLDS, origin) && origin.id % survey->total < SURVEYED_SAMPLES;
}

static bool keep_tokens(const void *context, const Sample *sample, Origin origin, Arena *scratch,
                        Record *record, Error *error) {
    const Survey *survey = context;
    if (!is_surveyed(survey, origin))
        return true;
    Query query;
    if (!query_from_sample(&ORDER_TASK, sample, scratch, &query, error))
        return false;
    NeuralPass *pass = neural_pass(survey->network, &query, scratch);
    Matrix tokens = tensor_matrix(neural_tokens(pass)->value);
    Buffer kept = {.arena = scratch};
    for (size_t i = 0; i < tokens.rows; i += TOKEN_STRIDE)
        buffer_append(&kept, matrix_row(tokens, i), tokens.columns * sizeof(float));
    record->parts[0] = buffer_bytes(&kept);
    return true;
}

bool survey_tokens(Job *job, const NeuralModel *network, uint64_t fingerprint,
                   Projection *projection, Error *error) {
    SCOPED Arena bulk = team_bulk_arena(job->team);
    Survey survey = {network, job->total};
    Pass pass = {"tokens", keep_tokens, &survey, hash_mix(fingerprint, job->total), true};
    const Record *records;
    if (!job_extract(job, &pass, &bulk, &records, error))
        return false;
    int width = network->heads.layers[HEAD_TOKEN].outputs;
    Rows rows = record_rows(job, records, (RowParts){0}, width, &bulk);
    return pca_train(job->team, &rows, TRAINING_FOLDS, TOKEN_COMPONENTS, 0, job->arena, projection,
                     error);
}

static const double RATIOS[] = {0.5, 0.6, 0.7, 0.8, 0.9};
enum { RATIO_COUNT = COUNT_OF(RATIOS) };

/* The share of the map within each of RATIOS times sigma, and then a 1 that counts the sample. */
static bool keep_shares(const void *context, const Sample *sample, Origin origin, Arena *scratch,
                        Record *record, Error *error) {
    const Survey *survey = context;
    if (!is_surveyed(survey, origin) || !sample_has(sample, PART_DEPTH) || sample->notes.relative)
        return true;
    Query query;
    Plane truth;
    if (!query_from_sample(&ORDER_TASK, sample, scratch, &query, error) ||
        !sample_depth(sample, scratch, &truth, error))
        return false;
    query.wants_uncertainty = true;
    DepthEstimate estimate = neural_depth(neural_pass(survey->network, &query, scratch), &query);
    Plane sigma = estimate.sigma;
    Plane guess = plane_resize_nearest(estimate.log_depth, sigma.width, sigma.height, scratch);
    truth = plane_resize_nearest(truth, sigma.width, sigma.height, scratch);
    double *shares = NEW_ZERO(scratch, double, RATIO_COUNT + 1), known = 0;
    for (size_t i = 0; i < PIXELS(sigma); i++) {
        double miss = M_LOG10E * fabsf(guess.values[i] - logf(truth.values[i]));
        known += isfinite(miss) != 0;
        for (int k = 0; k < RATIO_COUNT; k++)
            shares[k] += miss < RATIOS[k] * sigma.values[i];
    }
    for (int k = 0; k < RATIO_COUNT; k++)
        shares[k] /= fmax(known, 1);
    shares[RATIO_COUNT] = known > 0;
    record->parts[0] = (Bytes){shares, (RATIO_COUNT + 1) * sizeof *shares};
    return true;
}

bool survey_handicap(Job *job, const NeuralModel *network, uint64_t fingerprint, int *tokens,
                     Error *error) {
    const double within_sigma = 0.68;
    Survey survey = {network, job->total};
    Pass pass = {"errors of depth", keep_shares, &survey, hash_mix(fingerprint, job->total), true};
    double sums[RATIO_COUNT + 1];
    if (!job_sum(job, &pass, sums, COUNT_OF(sums), error))
        return false;
    double ratio = 1;
    for (int k = RATIO_COUNT - 1; k >= 0 && sums[k] > within_sigma * sums[RATIO_COUNT]; k--)
        ratio = RATIOS[k];
    *tokens = ratio < 1 ? MAX((int)lround(ratio * ratio * network->tokens), LEAST_TOKENS) : 0;
    if (*tokens)
        job_say(job,
                "the network knows these depth maps to %.1f sigma, so order learns from %d of its "
                "%d tokens",
                ratio, *tokens, network->tokens);
    return true;
}
