/* strata TASK and strata all: from photographs to files. */
#include "base/file.h"
#include "base/numeric.h"
#include "base/progress.h"
#include "cli/client.h"
#include "cli/commands.h"
#include "cli/wanted_files.h"

#include <string.h>

/* A 3D model's colours are seen up close. */
enum { TEXTURE_PIXELS = 3000000 };

typedef struct {
    const char *folder;
    TextList write;
    int void_id;
    ClientSettings client;
    const Task *task;
    const strata_model *model;
    WantedFiles files;
} Predict;

static bool choose_files(Predict *predict, Arena *arena, Error *error) {
    WantedFiles *files = &predict->files;
    if (!files_choose(predict->task, predict->write, arena, files, error) ||
        !client_prepare(predict->task, &predict->client, arena, &predict->model, error))
        return false;
    if (!files_keep_answered(files, tasks_loaded(predict->model->tasks), arena, error))
        return fail_in(error, "%s",
                       predict->client.model_path ? predict->client.model_path
                                                  : "the shipped model");
    predict->client.tasks = files_tasks(*files);
    predict->client.uncertainty = files_include(*files, "uncertainty");
    if (files_include(*files, "ply") || files_include(*files, "glb"))
        predict->client.least_pixels = TEXTURE_PIXELS;
    return true;
}

static bool write_output(const Predict *predict, const WantedFile *wanted, const Sample *sample,
                         strata_result *result, Arena *scratch, Error *error) {
    const Output *output = wanted->output;
    const char *path = prediction_path(predict->folder, sample->key, wanted->task, output, scratch);
    strata_error cause;
    Bytes file;
    file.data =
        strata_encode(result, arena_printf(scratch, "%s.%s", wanted->task->name, output->name),
                      &file.size, &cause);
    if (!file.data)
        return fail(error, "%s: %s", path, cause.message);
    if (!file.size)
        return !wanted->is_required ||
               fail(error, "%s: not written: this model's method gives no %s", path, output->name);
    return (!strchr(sample->key, '/') || folder_make(path_folder(path, scratch), scratch, error)) &&
           file_write(path, file, FILE_PLAIN, scratch, error);
}

static bool predict_sample(void *context, size_t entry, Sample *sample, strata_result *result,
                           Arena *scratch, Error *error) {
    (void)entry;
    const Predict *predict = context;
    if (!client_predict(predict->model, &predict->client, sample, scratch, result, error))
        return false;
    size_t hidden = json_array_size(json_object_get(result->answers->prediction.json, "hidden"));
    if (hidden)
        say("strata: %s: masks that are empty or wholly covered by others get no layer; the JSON "
            "lists these %zu as `hidden`",
            sample->files[PART_PHOTO].name, hidden);
    bool written = true;
    for (size_t i = 0; i < predict->files.count; i++)
        if (!write_output(predict, &predict->files.items[i], sample, result, scratch, error))
            written = false;
    return written;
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
        !folder_make(predict->folder, arena, error))
        return false;
    transients_remove_abandoned(predict->folder, OF_THIS_HOST);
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

bool command_predict(const Task *task, int argc, char **argv, Arena *arena, Error *error) {
    Predict predict = {.task = task, .void_id = NO_VOID};
    Option options[] = {
        {"output", "DIR", "the folder to write KEY.pred.TASK.SUFFIX into", OPTION_TEXT,
         offsetof(Predict, folder), .letter = 'o'},
        {"write", "LIST", files_help(task, arena), OPTION_TEXTS,
         .offset = offsetof(Predict, write)},
        /* For other tasks the table ends here. */
        {task->takes_segments ? "segments" : NULL, "PATH",
         "a single photograph's map of labels, or its objects' masks: PNG, .npy, COCO JSON or a "
         "folder; may be repeated",
         OPTION_TEXTS, .offset = offsetof(Predict, client.masks)},
        {"void", "ID", "the id in the mask that is no segment (default: from the sample's JSON)",
         OPTION_INT, offsetof(Predict, void_id), .most = (1 << 24) - 1},
        {0},
    };
    OptionGroup groups[] = {{NULL, options, &predict},
                            {NULL, options_of_task(CLIENT_OPTIONS, task, arena), &predict.client}};
    Command command = {arena_printf(arena, "strata %s INPUT... -o DIR [OPTION]...", task->name),
                       arena_printf(arena,
                                    "Finds %s. An INPUT is a photograph (" PHOTO_FORMATS
                                    "), a folder or an archive.",
                                    task->summary),
                       arena_printf(arena, "strata %s photo.jpg -o out/", task->name), groups,
                       COUNT_OF(groups)};
    Arguments arguments;
    if (!options_parse(&command, argc, argv, arena, &arguments, error))
        return false;
    if (options_answer(&command, &arguments))
        return true;
    if (!arguments.count)
        return fail_usage(error, "no INPUT to predict from");
    if (!predict.folder)
        return fail_usage(error, "no -o DIR to write into");
    if (predict.void_id != NO_VOID)
        predict.client.void_id = &predict.void_id;
    return predict_all(&predict, &arguments, arena, error);
}
