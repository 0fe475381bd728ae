#include "shim.h"

#include "base/progress.h"
#include "learn/svm_losses.h"

enum { BINARY, MULTICLASS, RANKING, LOGISTIC, UNCALIBRATED };

static const int8_t ORDERINGS[] = {2, 0, -2, 2, -2, 0, 0, 2, -2, -2, 2, 0, 0, -2, 2, -2, 0, 2};

/* Blocks of `block_rows` rows, dealt to the folds in turn. */
static Rows deal(int kind, const float *features, const float *targets, const float *weights,
                 int count, int dims, int block_rows, Arena *arena) {
    size_t block_count = (count + block_rows - 1) / block_rows;
    RowBlock *blocks = NEW(arena, RowBlock, block_count);
    for (size_t i = 0; i < block_count; i++) {
        size_t row = i * block_rows, group = kind == RANKING ? row / 3 : row;
        blocks[i] = (RowBlock){{i, (int)(i % FOLDS)},
                               MIN((size_t)block_rows, count - row),
                               features + row * dims,
                               targets + (kind == RANKING ? 6 * group : row),
                               weights + group};
    }
    return (Rows){blocks, block_count, dims};
}

/* The features as the solver sees them, with the constant: count x (dims + 1). */
double shim_svm_features(const float *features, int count, int dims, float *seen) {
    Arena arena = {0};
    Team team = team_alone();
    Rows rows = {&(RowBlock){.count = count, .features = features}, 1, dims};
    ByteRows packed;
    bool ok = byte_rows_pack(&team, &rows, NULL, NULL, &arena, &packed, &(Error){0});
    for (size_t row = 0; ok && row < (size_t)count; row++) {
        for (int j = 0; j <= dims; j++)
            *seen++ = packed.step[j] * (float)packed.bytes[0][row * packed.stride + j];
    }
    arena_free(&arena);
    return ok;
}

static bool train(int kind, const Rows *rows, int outputs, double c, double tolerance, Arena *arena,
                  SvmResult *result, double *packed_at) {
    Team team = team_alone();
    Error error;
    if (kind == LOGISTIC)
        return logistic_train(&team, "test", rows, TRAINING_FOLDS, 1 / c, arena, &result->model,
                              &error);
    SvmSettings settings = svm_defaults("test", (Split){TRAINING_FOLDS & ~1U, 1});
    settings.c = c;
    settings.tolerance = tolerance;
    ByteRows packed;
    if (!byte_rows_pack(&team, rows, NULL, NULL, arena, &packed, &error))
        return false;
    *packed_at = clock_seconds();
    SsvmProblem binary = binary_problem(&packed);
    if (kind == UNCALIBRATED)
        return svm_train(&team, &binary, &settings, arena, result, &error);
    if (kind == RANKING)
        return svm_ranking(&team, &packed, (Ranking){3, 6, ORDERINGS}, &settings, arena, result,
                           &error);
    return kind == BINARY
               ? svm_binary(&team, &packed, &settings, arena, result, &error)
               : svm_multiclass(&team, &packed, outputs, &settings, arena, result, &error);
}

/* `solution` is outputs x (dims + 1), with the bias last. Without room for `scores` it skips them.
 */
double shim_svm_train(int kind, const float *features, const float *targets, const float *weights,
                      int count, int dims, int outputs, int block_rows, double c, double tolerance,
                      double *solution, float *scores, double *figures) {
    Arena arena = {0};
    Rows rows = deal(kind, features, targets, weights, count, dims, block_rows, &arena);
    SvmResult result = {0};
    double packed_at = 0;
    bool ok = train(kind, &rows, outputs, c, tolerance, &arena, &result, &packed_at);
    double seconds = clock_seconds() - packed_at;
    for (int k = 0; ok && k < outputs; k++) {
        for (int j = 0; j < dims; j++)
            *solution++ = result.model.weights[k * dims + j];
        *solution++ = result.model.bias[k];
    }
    if (ok && scores)
        linear_predict(&result.model, features, count, scores);
    double all[] = {result.c,
                    result.objective,
                    result.gap,
                    result.iterations,
                    result.held_out_error,
                    result.calibration.slope,
                    result.calibration.offset,
                    seconds};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        figures[i] = all[i];
    arena_free(&arena);
    return ok;
}
