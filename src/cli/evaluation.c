#include "cli/evaluation.h"

#include "base/file.h"
#include "base/input_limits.h"
#include "tasks/framing.h"

#include <unistd.h>

static bool read_answer(const char *folder, const Task *task, const char *key, Arena *scratch,
                        Prediction *prediction, Error *error) {
    *prediction = (Prediction){0};
    for (const Output *output = task->outputs; output->name; output++) {
        if (!output->decode)
            continue;
        const char *path = prediction_path(folder, key, task, output, scratch);
        bool is_extra = output->policy != OUTPUT_ALWAYS && !access(path, F_OK);
        if (output->needed && !output->needed(prediction) && !is_extra)
            continue;
        prediction->source = prediction->source ? prediction->source : path;
        Bytes file;
        if (!file_read(path, 2 * (size_t)LIMIT_MEMBER_BYTES, scratch, &file, error))
            return false;
        if (!output->decode(file, scratch, prediction, error))
            return fail_in(error, "%s", path);
    }
    return true;
}

/* A depth map answers for the order of segments, where there is no answer of the task's own. */
static const Task *task_answered(const Evaluation *evaluation, const char *key, Arena *scratch) {
    const Task *own = evaluation->task, *depth = task_named("depth");
    const char *folder = evaluation->predictions;
    return own->map_use == MAP_FOR_ORDER &&
                   access(prediction_path(folder, key, own, own->outputs, scratch), F_OK) &&
                   !access(prediction_path(folder, key, depth, task_output(depth, "npy"), scratch),
                           F_OK)
               ? depth
               : own;
}

static bool conform(const Evaluation *evaluation, const Sample *sample, Arena *scratch,
                    Prediction *prediction, Error *error) {
    const Task *task = evaluation->task;
    if (!prediction->source)
        prediction->source = sample->files[PART_PHOTO].name;
    return !task->conform ||
           task->conform(evaluation->model ? evaluation->model->tasks.items->predictor : NULL,
                         sample, &evaluation->scoring, scratch, prediction, error);
}

bool evaluation_answer(const Evaluation *evaluation, const Sample *sample, strata_result *result,
                       Arena *scratch, Prediction *prediction, Error *error) {
    if (evaluation->model) {
        if (!client_predict(evaluation->model, &evaluation->client, sample, scratch, result, error))
            return false;
        *prediction = result->answers->prediction;
    } else if (!read_answer(evaluation->predictions,
                            task_answered(evaluation, sample->key, scratch), sample->key, scratch,
                            prediction, error)) {
        return false;
    }
    return conform(evaluation, sample, scratch, prediction, error);
}

json_t *evaluation_figures(const Evaluation *evaluation, const Tally *tally, Arena *arena) {
    json_t *figures = json_keep(arena, json_object());
    evaluation->task->figures(tally, &evaluation->scoring, figures);
    return figures;
}

json_t *evaluation_baseline(const Evaluation *evaluation, Arena *arena) {
    return evaluation->baseline.counters.count
               ? evaluation_figures(evaluation, &evaluation->baseline, arena)
               : NULL;
}

typedef struct {
    Evaluation *evaluation;
    size_t entry;
    Tally own, baseline;
} Scored;

static bool add_up(void *context, Error *error) {
    (void)error;
    const Scored *scored = context;
    Evaluation *evaluation = scored->evaluation;
    tally_merge(&evaluation->total, &scored->own);
    tally_merge(&evaluation->baseline, &scored->baseline);
    evaluation->scored++;
    if (evaluation->keeps_rows)
        evaluation->rows[scored->entry] =
            evaluation_figures(evaluation, &scored->own, evaluation->total.arena);
    return true;
}

static bool score_baseline(const Evaluation *evaluation, const Sample *sample, const Query *query,
                           Tally *tally, Error *error) {
    const Task *task = evaluation->task;
    const void *predictor = evaluation->model->tasks.items->predictor;
    Prediction simple = {0};
    return predict_framed(task, task->baseline, predictor, query, tally->arena, &simple, error) &&
           (!simple.json ||
            (conform(evaluation, sample, tally->arena, &simple, error) &&
             task->score(predictor, sample, &simple, &evaluation->scoring, tally, error)));
}

static bool score_sample(void *context, size_t entry, Sample *sample, strata_result *result,
                         Arena *scratch, Error *error) {
    Evaluation *evaluation = context;
    const Task *task = evaluation->task;
    const void *predictor = evaluation->model ? evaluation->model->tasks.items->predictor : NULL;
    if (!task->has_truth(predictor, sample, &evaluation->scoring))
        return true;
    Scored scored = {evaluation, entry, {.arena = scratch}, {.arena = scratch}};
    Prediction prediction;
    if (!unit_check_note(&evaluation->units, entry, sample, scratch, error) ||
        !evaluation_answer(evaluation, sample, result, scratch, &prediction, error) ||
        !task->score(predictor, sample, &prediction, &evaluation->scoring, &scored.own, error) ||
        (predictor && task->baseline &&
         !score_baseline(evaluation, sample, &result->answers->query, &scored.baseline, error)))
        return false;
    bool added;
#pragma omp critical(evaluation)
    added = guarded(add_up, &scored, error);
    return added;
}

bool evaluation_run(Evaluation *evaluation, Arena *arena, Error *error) {
    const Inputs *inputs = &evaluation->inputs;
    evaluation->total = evaluation->baseline = (Tally){.arena = arena};
    evaluation->rows = NEW_ZERO(arena, json_t *, inputs->dataset.count);
    evaluation->units = unit_check_start(&inputs->dataset, evaluation->task->map_use, arena);
    evaluation->failed =
        inputs->faults + client_run(&(ClientRun){"scoring", &inputs->dataset, inputs->wanted,
                                                 SAMPLE_WITH_TRUTH, score_sample, evaluation},
                                    arena);
    return unit_check_finish(&evaluation->units, shipped_depth_reference, NULL, error);
}
