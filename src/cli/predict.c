/* strata TASK and strata all: from photographs to files. */
#include "base/numeric.h"
#include "base/progress.h"
#include "cli/commands.h"
#include "cli/destination.h"
#include "cli/frames.h"
#include "image/sequence.h"
#include "tasks/depth/outputs.h"

#include <stdlib.h>
#include <string.h>

/* A 3D model's colours are seen up close. */
enum { TEXTURE_PIXELS = 3000000 };

typedef struct {
    const char *output;
    DisparityRange range;
    TextList write;
    int void_id;
    ClientSettings client;
    const Task *task;
    const strata_model *model;
    Destination destination;
    WantedFiles files;
} Predict;

static bool choose_files(Predict *predict, Arena *arena, Error *error) {
    WantedFiles *files = &predict->files;
    if (!destination_choose(predict->task, predict->output, predict->write, arena,
                            &predict->destination, files, error) ||
        !client_prepare(predict->task, &predict->client, arena, &predict->model, error))
        return false;
    if (!files_keep_answered(files, tasks_loaded(predict->model->tasks), arena, error))
        return fail_in(error, "%s",
                       predict->client.model_path ? predict->client.model_path
                                                  : "the shipped model");
    if (predict->range.near && !files_include(*files, "disparity"))
        return fail_usage(error,
                          "--range is for the disparity, which is not among the files to write");
    predict->client.tasks = files_tasks(*files);
    predict->client.uncertainty = files_include(*files, "uncertainty");
    if (files_include(*files, "ply") || files_include(*files, "glb"))
        predict->client.least_pixels = TEXTURE_PIXELS;
    return true;
}

/* The result keeps the file, so a second call costs nothing. */
static bool encode_output(const Predict *predict, const WantedFile *wanted, const Sample *sample,
                          strata_result *result, Arena *scratch, Bytes *file, Error *error) {
    const char *name = wanted->output->name;
    const char *path = destination_name(predict->destination, sample->key, wanted, scratch);
    strata_error cause;
    file->data = strata_encode(result, arena_printf(scratch, "%s.%s", wanted->task->name, name),
                               &file->size, &cause);
    if (!file->data)
        return fail(error, "%s: %s", path, cause.message);
    return file->size || !wanted->is_required ||
           fail(error, "%s: not written: this model's method gives no %s", path, name);
}

static bool write_outputs(const Predict *predict, const Sample *sample, strata_result *result,
                          Arena *scratch, Error *error) {
    bool written = true;
    for (size_t i = 0; i < predict->files.count; i++) {
        const WantedFile *wanted = &predict->files.items[i];
        Bytes file;
        if (!encode_output(predict, wanted, sample, result, scratch, &file, error) ||
            (file.size &&
             !destination_write(predict->destination, sample->key, wanted, file, scratch, error)))
            written = false;
    }
    return written;
}

static bool answer_sample(void *context, size_t entry, Sample *sample, strata_result *result,
                          Arena *scratch, Error *error) {
    (void)entry;
    const Predict *predict = context;
    strata_error cause;
    if (!strata_result_set_range(result, predict->range.near, predict->range.far, &cause))
        return fail(error, "%s", cause.message);
    if (!client_predict(predict->model, &predict->client, sample, scratch, result, error))
        return false;
    size_t hidden = json_array_size(json_object_get(result->answers->prediction.json, "hidden"));
    if (hidden)
        say("strata: %s: masks that are empty or wholly covered by others get no layer; the JSON "
            "lists these %zu as `hidden`",
            sample->files[PART_PHOTO].name, hidden);
    return true;
}

static bool predict_sample(void *context, size_t entry, Sample *sample, strata_result *result,
                           Arena *scratch, Error *error) {
    return answer_sample(context, entry, sample, result, scratch, error) &&
           write_outputs(context, sample, result, scratch, error);
}

/* Down a pipe the disparity is PGM, since the reader would only undo a PNG's compression. */
static bool pipes_disparity(const Predict *predict) {
    return predict->destination.kind == TO_STANDARD_OUTPUT &&
           files_include(predict->files, "disparity");
}

static bool encode_frame(void *context, size_t entry, Sample *sample, strata_result *result,
                         Arena *scratch, Error *error) {
    (void)entry;
    const Predict *predict = context;
    for (size_t i = 0; !pipes_disparity(predict) && i < predict->files.count; i++)
        if (!encode_output(predict, &predict->files.items[i], sample, result, scratch, &(Bytes){0},
                           error))
            return false;
    return true;
}

static bool write_frame(void *context, size_t entry, Sample *sample, strata_result *result,
                        Arena *scratch, Error *error) {
    (void)entry;
    const Predict *predict = context;
    if (!pipes_disparity(predict))
        return write_outputs(predict, sample, result, scratch, error);
    const Answer *answer = result->answers;
    Bytes file = disparity_pgm(answer->prediction.depth,
                               depth_disparity_range(&answer->query, &answer->prediction), scratch);
    return destination_write(predict->destination, sample->key, predict->files.items, file, scratch,
                             error);
}

static bool predict_video(Predict *predict, const Arguments *arguments, Arena *arena,
                          Error *error) {
    if (predict->task != &DEPTH_TASK)
        return fail_usage(error, "only `strata depth` reads standard input");
    if (arguments->count > 1)
        return fail_usage(error, "- must be the only INPUT");
    return choose_files(predict, arena, error) &&
           destination_claim(predict->destination, NULL, &predict->client, arena, error) &&
           frames_run(&(FrameSteps){answer_sample, encode_frame, write_frame, predict}, arena,
                      error);
}

static bool check_single(const Predict *predict, const Dataset *dataset, Error *error) {
    if (predict->client.masks.count && predict->client.finds_segments)
        return fail_usage(error, "give --segments or --auto, not both");
    if (predict->client.void_id && predict->client.finds_segments)
        return fail_usage(error, "give --void or --auto, not both");
    if (dataset->count > 1 && predict->client.masks.count)
        return fail_usage(
            error,
            "--segments is for one photograph, and there are %zu; in a folder "
            "each takes its KEY.seg.png. Put --segments before each mask, or name their folder",
            dataset->count);
    return true;
}

static bool predict_all(Predict *predict, const Arguments *arguments, Arena *arena, Error *error) {
    Inputs inputs;
    if (!choose_files(predict, arena, error) ||
        !client_inputs(arguments->words, arguments->count, true, arena, &inputs, error) ||
        !check_single(predict, &inputs.dataset, error) ||
        !destination_claim(predict->destination, &inputs.dataset, &predict->client, arena, error))
        return false;
    dataset_drop_part(&inputs.dataset, PART_DEPTH);
    if (!tasks_take_segments(predict->client.tasks) || predict->client.finds_segments ||
        predict->client.masks.count)
        dataset_drop_part(&inputs.dataset, PART_SEGMENTS);
    size_t failed =
        inputs.faults + client_run(&(ClientRun){predict->task->name, &inputs.dataset, inputs.wanted,
                                                SAMPLE_FOR_PREDICTION, predict_sample, predict},
                                   arena);
    size_t total = inputs.dataset.count + inputs.dataset.fault_count;
    if (failed && total == 1)
        return fail(error, "%s", "");
    return !failed || fail(error, "%zu of %zu inputs failed", failed, total);
}

static bool parse_range(const char *text, void *field, Arena *arena, Error *error) {
    (void)arena;
    DisparityRange *range = field;
    char *comma, *end;
    range->near = strtod(text, &comma);
    if (comma == text || *comma != ',')
        return fail(error, "'%s' is not NEAR,FAR", text);
    range->far = strtod(comma + 1, &end);
    if (end == comma + 1 || *end)
        return fail(error, "'%s' is not NEAR,FAR", text);
    return disparity_range_check(*range, error);
}

bool command_predict(const Task *task, int argc, char **argv, Arena *arena, Error *error) {
    Predict predict = {.task = task, .void_id = NO_VOID};
    const TaskOption options[] = {
        {NULL,
         {"output", "PATH",
          "the folder to write KEY.pred.TASK.SUFFIX into; for one photograph also one file, chosen "
          "by its suffix, or - for standard output",
          OPTION_TEXT, offsetof(Predict, output), .letter = 'o'}},
        {NULL,
         {"write", "LIST", files_help(task, arena), OPTION_TEXTS,
          .offset = offsetof(Predict, write)}},
        {"depth",
         {"range", "NEAR,FAR",
          "the metres that are white and black in the disparity; FAR may be inf (default: each "
          "map's own)",
          OPTION_CUSTOM, offsetof(Predict, range), .parse = parse_range}},
        {"order",
         {"segments", "PATH",
          "a single photograph's map of labels, or its objects' masks: PNG, .npy, COCO JSON or a "
          "folder; may be repeated",
          OPTION_TEXTS, .offset = offsetof(Predict, client.masks)}},
        {"order",
         {"void", "ID", "the id in the mask that is no segment (default: from the sample's JSON)",
          OPTION_INT, offsetof(Predict, void_id), .most = (1 << 24) - 1}},
        {0},
    };
    OptionGroup groups[] = {{NULL, options_of_task(options, task, arena), &predict},
                            {NULL, options_of_task(CLIENT_OPTIONS, task, arena), &predict.client}};
    Command command = {
        arena_printf(arena, "strata %s INPUT... -o DIR [OPTION]...", task->name),
        arena_printf(
            arena,
            "Finds %s. An INPUT is a photograph (" PHOTO_FORMATS "), a folder or an archive.%s",
            task->summary,
            task == &DEPTH_TASK
                ? " With - it is the frames of a video, as " SEQUENCE_FORMATS
                  " pictures on standard input; -o - then gives each one's disparity as PGM."
                : ""),
        arena_printf(arena, "strata %s photo.jpg -o out/", task->name), groups, COUNT_OF(groups)};
    Arguments arguments;
    if (!options_parse(&command, argc, argv, arena, &arguments, error))
        return false;
    if (options_answer(&command, &arguments))
        return true;
    if (!arguments.count)
        return fail_usage(error, "no INPUT to predict from");
    if (!predict.output)
        return fail_usage(error, "no -o DIR to write into");
    if (predict.void_id != NO_VOID)
        predict.client.void_id = &predict.void_id;
    for (size_t i = 0; i < arguments.count; i++)
        if (!strcmp(arguments.words[i], "-"))
            return predict_video(&predict, &arguments, arena, error);
    return predict_all(&predict, &arguments, arena, error);
}
