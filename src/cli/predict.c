/* strata TASK: from photographs to files. */
#include "base/buffer.h"
#include "base/file.h"
#include "base/numeric.h"
#include "base/progress.h"
#include "cli/client.h"
#include "cli/commands.h"

#include <string.h>

/* A 3D model's colours are seen up close. */
enum { TEXTURE_PIXELS = 3000000 };

typedef enum { UNCHOSEN, IF_ANY, ASKED_FOR } Choice;

typedef struct {
    const char *folder;
    TextList write;
    int void_id;
    ClientSettings client;
    const Task *task;
    const strata_model *model;
    Choice *choices; /* for each of the task's outputs */
} Predict;

static const char *output_names(const Task *task, bool defaults_only, Arena *arena) {
    Buffer names = {.arena = arena};
    for (const Output *output = task->outputs; output->name; output++)
        if (!defaults_only || output->policy != OUTPUT_ON_REQUEST)
            buffer_printf(&names, "%s%s", names.size ? "," : "", output->name);
    return names.data;
}

static bool is_chosen(const Predict *predict, const char *name) {
    const Output *output = task_output(predict->task, name);
    return output && predict->choices[output - predict->task->outputs];
}

static bool ask_for_outputs(Predict *predict, const char *names, Arena *arena, Error *error) {
    char *list = arena_printf(arena, "%s", names);
    for (const char *name; (name = strsep(&list, ", "));) {
        const Output *output = task_output(predict->task, name);
        if (output)
            predict->choices[output - predict->task->outputs] = ASKED_FOR;
        else if (*name)
            return fail_usage(error, "--write: %s has no output '%s', only %s", predict->task->name,
                              name, output_names(predict->task, false, arena));
    }
    return true;
}

static bool choose_outputs(Predict *predict, Arena *arena, Error *error) {
    const Output *outputs = predict->task->outputs;
    size_t count = 0;
    while (outputs[count].name)
        count++;
    predict->choices = NEW_ZERO(arena, Choice, count);
    for (size_t i = 0; i < predict->write.count; i++)
        if (!ask_for_outputs(predict, predict->write.items[i], arena, error))
            return false;
    for (size_t i = 0; i < count; i++)
        if (outputs[i].policy == OUTPUT_ALWAYS ||
            (outputs[i].policy == OUTPUT_BY_DEFAULT && !predict->write.count))
            predict->choices[i] = IF_ANY;
    const Output *json = task_output(predict->task, "json");
    if (json && is_chosen(predict, "png")) /* which gives a depth map's unit */
        predict->choices[json - outputs] = ASKED_FOR;
    predict->client.uncertainty = is_chosen(predict, "uncertainty");
    if (is_chosen(predict, "ply") || is_chosen(predict, "glb"))
        predict->client.least_pixels = TEXTURE_PIXELS;
    return true;
}

static bool write_output(const Predict *predict, size_t index, const Sample *sample,
                         strata_result *result, Arena *scratch, Error *error) {
    const Output *output = &predict->task->outputs[index];
    const char *path =
        prediction_path(predict->folder, sample->key, predict->task, output, scratch);
    strata_error cause;
    Bytes file;
    file.data = strata_encode(result, output->name, &file.size, &cause);
    if (!file.data)
        return fail(error, "%s: %s", path, cause.message);
    if (!file.size)
        return predict->choices[index] == IF_ANY ||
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
    size_t hidden = json_array_size(json_object_get(result->prediction.json, "hidden"));
    if (hidden)
        say("strata: %s: masks that are empty or wholly covered by others get no layer; the JSON "
            "lists these %zu as `hidden`",
            sample->files[PART_PHOTO].name, hidden);
    bool written = true;
    for (size_t i = 0; predict->task->outputs[i].name; i++)
        if (predict->choices[i] && !write_output(predict, i, sample, result, scratch, error))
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
    if (!choose_outputs(predict, arena, error) ||
        !client_prepare(predict->task, &predict->client, arena, &predict->model, error) ||
        !client_inputs(arguments->words, arguments->count, true, arena, &inputs, error) ||
        !check_single(predict, &inputs.dataset, error) ||
        !folder_make(predict->folder, arena, error))
        return false;
    transients_remove_abandoned(predict->folder, OF_THIS_HOST);
    dataset_drop_part(&inputs.dataset, PART_DEPTH);
    if (!predict->task->takes_segments || predict->client.finds_segments ||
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
        {"write", "LIST",
         arena_printf(arena, "the files to write, of %s (default: %s)",
                      output_names(task, false, arena), output_names(task, true, arena)),
         OPTION_TEXTS, .offset = offsetof(Predict, write)},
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
