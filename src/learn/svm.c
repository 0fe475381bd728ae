#include "learn/svm.h"

#include "base/parallel.h"
#include "learn/svm_losses.h"

/* The search for C starts low and rises until it has not paid for PATIENCE steps. */
enum { PATH_STEPS = 9, PATH_FACTOR = 4, PATIENCE = 2 };
static const double FIRST_C = 0.25, UNTUNED_C = 16, LEAST_GAIN = 0.001;

SvmSettings svm_defaults(const char *name, Split tuning) {
    return (SvmSettings){name, 0, 0.005, tuning, TRAINING_FOLDS};
}

static bool solve(Ssvm *solver, const SvmSettings *settings, FoldSet folds, double c, Arena *arena,
                  SsvmOutcome *outcome, Error *error) {
    const char *name = arena_printf(arena, "%s, C = %g", settings->name, c);
    return ssvm_solve(solver, name, folds, c, settings->tolerance, outcome, error);
}

static bool choose_c(Ssvm *solver, const SvmSettings *settings, Arena *arena, SvmResult *result,
                     Error *error) {
    result->c = UNTUNED_C;
    if (isnan(ssvm_error(solver, settings->tuning.held_out)) ||
        isnan(ssvm_error(solver, settings->tuning.fit)))
        return true;
    double c = FIRST_C;
    for (int step = 0, best_step = 0; step < PATH_STEPS && step <= best_step + PATIENCE; step++) {
        SsvmOutcome outcome;
        if (!solve(solver, settings, settings->tuning.fit, c, arena, &outcome, error))
            return false;
        double held_out = ssvm_error(solver, settings->tuning.held_out);
        /* A gain must be worth the slower solve. At low C a rare class is often given up whole, so
         * an error that has not yet moved at all is no sign that the best is past. */
        if (step == 0 || held_out < result->held_out_error - LEAST_GAIN) {
            result->c = c;
            result->held_out_error = held_out;
            result->tuned = ssvm_model(solver, arena);
            best_step = step;
        } else if (result->c == FIRST_C && held_out == result->held_out_error && c < UNTUNED_C) {
            best_step = step;
        }
        c *= PATH_FACTOR;
    }
    return true;
}

bool svm_train(Team *team, const SsvmProblem *problem, const SvmSettings *settings, Arena *arena,
               SvmResult *result, Error *error) {
    SCOPED Arena bulk = team_bulk_arena(team);
    Ssvm *solver = ssvm_new(team, problem, &bulk);
    *result = (SvmResult){.calibration = {1, 0}, .c = settings->c, .held_out_error = NAN};
    SsvmOutcome outcome;
    bool ok = (settings->c > 0 || choose_c(solver, settings, arena, result, error)) &&
              solve(solver, settings, settings->final, result->c, arena, &outcome, error);
    if (ok) {
        result->model = ssvm_model(solver, arena);
        if (isnan(result->held_out_error))
            result->tuned = result->model;
        result->objective = outcome.objective;
        result->gap = outcome.gap;
        result->iterations = outcome.iterations;
    }
    return ok;
}

typedef struct {
    const ByteRows *rows;
    const Linear *model;
    float **scores; /* NULL for a block that is not wanted */
} Scoring;

static bool score_block(void *context, size_t block, Arena *scratch, Error *error) {
    (void)error;
    const Scoring *scoring = context;
    if (scoring->scores[block])
        byte_rows_predict(scoring->rows, scoring->model, block, scoring->scores[block], scratch);
    return true;
}

static bool calibrate(Team *team, const ByteRows *rows, FoldSet folds, SvmResult *result,
                      Error *error) {
    SCOPED Arena bulk = team_bulk_arena(team);
    size_t count = rows->rows.block_count;
    RowBlock *blocks = NEW_COPY(&bulk, RowBlock, rows->rows.blocks, count);
    Scoring scoring = {rows, &result->tuned, NEW_ZERO(&bulk, float *, count)};
    for (size_t i = 0; i < count; i++) {
        if (in_folds(folds, blocks[i].origin))
            blocks[i].features = scoring.scores[i] = NEW(&bulk, float, blocks[i].count);
    }
    return team_agree(team, parallel_for(count, score_block, &scoring, error), error) &&
           platt_calibrate(team, &(Rows){blocks, count, 1}, folds, &result->calibration, error);
}

bool svm_binary(Team *team, const ByteRows *rows, const SvmSettings *settings, Arena *arena,
                SvmResult *result, Error *error) {
    SsvmProblem problem = binary_problem(rows);
    if (!svm_train(team, &problem, settings, arena, result, error))
        return false;
    FoldSet folds = isnan(result->held_out_error) ? settings->final : settings->tuning.held_out;
    return calibrate(team, rows, folds, result, error);
}

bool svm_multiclass(Team *team, const ByteRows *rows, int classes, const SvmSettings *settings,
                    Arena *arena, SvmResult *result, Error *error) {
    SsvmProblem problem = multiclass_problem(rows, &classes);
    return svm_train(team, &problem, settings, arena, result, error);
}

bool svm_ranking(Team *team, const ByteRows *rows, Ranking ranking, const SvmSettings *settings,
                 Arena *arena, SvmResult *result, Error *error) {
    SsvmProblem problem = ranking_problem(rows, &ranking);
    return svm_train(team, &problem, settings, arena, result, error);
}

void svm_describe(const SvmResult *result, Section section) {
    section_set(section, "{s:f, s:f, s:f, s:i}", "c", result->c, "objective", result->objective,
                "gap", result->gap, "iterations", result->iterations);
    if (!isnan(result->held_out_error))
        section_set(section, "{s:f}", "held_out_error", result->held_out_error);
}
