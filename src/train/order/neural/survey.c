#include "train/order/neural/survey.h"

#include "base/buffer.h"
#include "learn/pca.h"
#include "tasks/order/neural/token_cues.h"
#include "tasks/order/task.h"

enum { SURVEYED_SAMPLES = 96, TOKEN_STRIDE = 3 };

typedef struct {
    const NeuralModel *network;
    size_t total;
} Survey;

static bool survey_sample(const void *context, const Sample *sample, Origin origin, Arena *scratch,
                          Record *record, Error *error) {
    const Survey *survey = context;
    if (origin.id % survey->total >= SURVEYED_SAMPLES)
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

bool survey_network(Job *job, uint64_t fingerprint, NeuralOrderer *orderer, Error *error) {
    SCOPED Arena bulk = team_bulk_arena(job->team);
    Survey survey = {&orderer->network, job->total};
    Pass pass = {"tokens", survey_sample, &survey, hash_mix(fingerprint, job->total), false};
    const Record *records;
    if (!job_extract(job, &pass, &bulk, &records, error))
        return false;
    int width = orderer->network.heads.layers[HEAD_TOKEN].outputs;
    Rows rows = record_rows(job, records, (RowParts){0}, width, &bulk);
    return pca_train(job->team, &rows, TRAINING_FOLDS, TOKEN_COMPONENTS, 0, job->arena,
                     &orderer->projection, error);
}
