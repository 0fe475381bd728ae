/* strata eval: its arguments, and what it prints. */
#include "base/buffer.h"
#include "base/file.h"
#include "base/numeric.h"
#include "base/progress.h"
#include "cli/commands.h"
#include "cli/evaluation.h"
#include "cli/print.h"
#include "cli/report.h"
#include "tasks/depth/protocol.h"

#include <string.h>

typedef struct {
    Evaluation evaluation;
    const char *report;
    bool as_json, per_sample;
    int protocol, alignment;
    double depth_unit;
} Eval;

#define FIELD(name) .offset = offsetof(Eval, name)

static const Option OPTIONS[] = {
    {"predictions", "DIR", "score the files in this folder, in place of a model", OPTION_TEXT,
     FIELD(evaluation.predictions)},
    {"json", NULL, "print one JSON object", OPTION_FLAG, FIELD(as_json)},
    {"per-sample", NULL, "add a row of figures for each sample", OPTION_FLAG, FIELD(per_sample)},
    {"report", "FILE.html", "also write a page of figures, plots and examples", OPTION_TEXT,
     FIELD(report)},
    {0},
};

static const TaskOption SCORING_OPTIONS[] = {
    {"depth",
     {"protocol", DEPTH_PROTOCOLS, "the crop, cap and averaging (default: whole)", OPTION_CHOICE,
      FIELD(protocol)}},
    {"depth order",
     {"align", ALIGNMENTS,
      "fit each predicted map to its truth; inverse: the files hold inverse depth", OPTION_CHOICE,
      FIELD(alignment)}},
    {"depth scale order", DEPTH_UNIT_OPTION(offsetof(Eval, depth_unit))},
    {"stage",
     {"label", "FIELD", "the field of the JSON that holds the truth (default: the model's)",
      OPTION_TEXT, FIELD(evaluation.scoring.label)}},
    {0},
};

static json_t *sample_rows(const Evaluation *evaluation) {
    json_t *rows = json_array();
    for (size_t entry = 0; entry < evaluation->inputs.dataset.count; entry++) {
        if (!evaluation->rows[entry])
            continue;
        json_t *row =
            json_pack("{s:o}", "key", json_name(evaluation->inputs.dataset.entries[entry].key));
        json_object_update(row, evaluation->rows[entry]);
        json_array_append_new(rows, row);
    }
    return rows;
}

static void print_results(const Eval *eval, Arena *arena) {
    const Evaluation *evaluation = &eval->evaluation;
    const Dataset *dataset = &evaluation->inputs.dataset;
    size_t seen = dataset->count + dataset->fault_count;
    size_t skipped = seen - MIN(seen, evaluation->scored + evaluation->failed);
    json_t *results =
        json_keep(arena, json_pack("{s:s, s:I, s:I, s:I}", "task", evaluation->task->name, "images",
                                   (json_int_t)evaluation->scored, "skipped", (json_int_t)skipped,
                                   "failed", (json_int_t)evaluation->failed));
    json_object_update(results, evaluation_figures(evaluation, &evaluation->total, arena));
    json_t *baseline = evaluation_baseline(evaluation, arena);
    if (baseline && eval->as_json) {
        json_object_set_new(baseline, "name", json_string(evaluation->task->baseline_name));
        json_object_set(results, "baseline", baseline);
    } else if (baseline) {
        json_object_set_new(baseline, "task",
                            json_sprintf("baseline: %s", evaluation->task->baseline_name));
    }
    if (eval->per_sample)
        json_object_set_new(results, "samples", sample_rows(evaluation));
    if (eval->as_json)
        print_json(results, arena);
    else
        print_fields(results, baseline, arena);
}

static const char *describe(const Evaluation *evaluation, const char *const *data, size_t count,
                            Arena *arena) {
    const char *answers =
        evaluation->model ? evaluation->client.model_path : evaluation->predictions;
    Buffer text = {.arena = arena};
    buffer_printf(&text, "%s on ", answers ? answers : "the shipped model");
    for (size_t i = 0; i < count; i++)
        buffer_printf(&text, "%s%s", i ? ", " : "", data[i]);
    return text.data;
}

static bool evaluate(Eval *eval, const char *const *data, size_t count, Arena *arena,
                     Error *error) {
    Evaluation *evaluation = &eval->evaluation;
    if ((eval->report && !file_claim(eval->report, &REPORT_FILE, arena, error)) ||
        (!evaluation->predictions && !client_prepare(evaluation->task, &evaluation->client, arena,
                                                     &evaluation->model, error)) ||
        !client_inputs(data, count, evaluation->predictions, arena, &evaluation->inputs, error))
        return false;
    evaluation->client.uncertainty = true;
    evaluation->keeps_rows = eval->per_sample || eval->report;
    evaluation->inputs.dataset.depth_unit = eval->depth_unit;
    evaluation->scoring.alignment = (Alignment)eval->alignment;
    if (!evaluation_run(evaluation, arena, error))
        return false;
    if (!evaluation->scored && !evaluation->failed)
        return fail(error, "%s%s: no sample has the truth for %s", data[0],
                    count > 1 ? " and the rest" : "", evaluation->task->name);
    if (evaluation->scored)
        print_results(eval, arena);
    static const double HOPELESS_DELTA1 = 0.05;
    if (evaluation->predictions && !eval->alignment &&
        tally_mean(&evaluation->total, "delta1") < HOPELESS_DELTA1)
        say("note: the predictions do not seem to be metres. --align scores relative or inverse "
            "depth");
    if (evaluation->scored && eval->report &&
        !file_write(eval->report,
                    evaluation_report(evaluation, describe(evaluation, data, count, arena), arena),
                    FILE_PLAIN, arena, error))
        return false;
    return !evaluation->failed || fail(error, "%zu of %zu samples could not be scored",
                                       evaluation->failed, evaluation->failed + evaluation->scored);
}

static bool check_usage(Eval *eval, const Arguments *arguments, const Option *predicting,
                        Error *error) {
    if (!eval->evaluation.task)
        return fail_usage(error, "the first argument of eval must be a task");
    if (arguments->count < 2)
        return fail_usage(error, "no DATA to score");
    for (size_t i = 0; i < arguments->given.count; i++) {
        GivenOption given = arguments->given.items[i];
        if (!strcmp(given.option->name, "protocol"))
            eval->evaluation.scoring.protocol = given.text;
        for (const Option *option = predicting; option->name; option++)
            if (given.option == option && eval->evaluation.predictions)
                return fail_usage(error, "--%s does not go with --predictions", option->name);
    }
    return true;
}

bool command_eval(int argc, char **argv, Arena *arena, Error *error) {
    const Task *task = argc > 1 ? task_named(argv[1]) : NULL;
    if (!task && argc > 1 && task_or_all(argv[1]))
        return fail_usage(error, "eval scores one task at a time, also of a model of several");
    if (!task && argc > 1 && argv[1][0] != '-')
        return fail_usage(error, "unknown task '%s'", argv[1]);
    Eval eval = {.evaluation.task = task};
    const Option *predicting = options_of_task(CLIENT_OPTIONS, task, arena);
    OptionGroup groups[] = {{NULL, OPTIONS, &eval},
                            {NULL, options_of_task(SCORING_OPTIONS, task, arena), &eval},
                            {"With a model", predicting, &eval.evaluation.client}};
    Command command = {
        arena_printf(arena, "strata eval %s DATA... [-m MODEL | --predictions DIR] [OPTION]...",
                     task ? task->name : "TASK"),
        "Scores a model, or predictions that were written earlier, against the truth in DATA. "
        "Samples without the truth are skipped and counted.",
        arena_printf(arena, "strata eval %s test.tar -m model.strata --report report.html",
                     task ? task->name : "order"),
        groups, COUNT_OF(groups)};
    Arguments arguments;
    if (!options_parse(&command, argc, argv, arena, &arguments, error))
        return false;
    return options_answer(&command, &arguments) ||
           (check_usage(&eval, &arguments, predicting, error) &&
            evaluate(&eval, arguments.words + 1, arguments.count - 1, arena, error));
}
