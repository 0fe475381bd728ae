#include "cli/client.h"

#include "api/photo.h"
#include "base/file.h"
#include "base/numeric.h"
#include "base/progress.h"
#include "data/mask_files.h"
#include "data/names.h"
#include "data/visit.h"

#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool client_prepare(const Task *task, const ClientSettings *settings, Arena *arena,
                    const strata_model **model, Error *error) {
    if (!!settings->focal + !!settings->focal_35mm + !!settings->field_of_view > 1)
        return fail_usage(error, "give only one of --focal, --focal-35mm and --fov");
    *model = client_open(settings->model_path, task, arena, error);
    return *model;
}

typedef struct {
    Arena *arena; /* owns the objects */
    LabelMap labels;
    strata_masks *objects;
} GivenMasks;

static void free_masks(void *masks) {
    strata_masks_free(masks);
}

static bool add_object(void *context, BytePlane inside, const char *name, Error *error) {
    GivenMasks *given = context;
    strata_error cause;
    if (!given->objects) {
        given->objects = strata_masks_new(inside.width, inside.height, &cause);
        arena_defer(given->arena, free_masks, given->objects);
    }
    return (given->objects && strata_masks_add(given->objects, inside.values, name, &cause)) ||
           fail(error, "%s", cause.message);
}

static bool read_masks(const ClientSettings *settings, const Sample *sample, Arena *arena,
                       GivenMasks *given, Error *error) {
    given->arena = arena_child(arena);
    if (settings->masks.count)
        return mask_files_read(settings->masks.items, settings->masks.count,
                               &(ObjectSink){sample, add_object, given}, arena, &given->labels,
                               error);
    return !sample_has(sample, PART_SEGMENTS) ||
           sample_segments(sample, arena, &given->labels, error);
}

bool client_predict(const strata_model *model, const ClientSettings *settings, const Sample *sample,
                    Arena *scratch, strata_result *result, Error *error) {
    strata_options options = {.fx = settings->focal,
                              .detail = settings->detail,
                              .object_size = settings->object_size,
                              .anchors = settings->anchors.items,
                              .anchor_count = settings->anchors.count,
                              .uncertainty = settings->uncertainty};
    TaskSet tasks = settings->tasks ? settings->tasks : tasks_loaded(model->tasks);
    size_t least_pixels =
        MAX(strata_pixels_needed(model, settings->tokens), settings->least_pixels);
    strata_image image;
    if (!api_take_sample(sample, least_pixels, scratch, &image, &options, error))
        return false;
    GivenMasks given = {0};
    if (tasks_take_segments(tasks) && !settings->finds_segments &&
        !read_masks(settings, sample, scratch, &given, error))
        return false;
    options.segments = given.labels.ids;
    /* The notes know nothing of the ids that objects get. */
    options.void_id =
        settings->void_id || given.objects ? settings->void_id : &sample->notes.void_id;
    strata_result_set_tokens(result, settings->tokens);
    result->tasks = tasks;
    strata_error cause;
    bool has_view = settings->field_of_view || settings->focal_35mm;
    return ((!has_view || strata_focal_from_view(&image, settings->field_of_view,
                                                 settings->focal_35mm, &options, &cause)) &&
            strata_predict_masks(model, &image, given.objects, &options, result, &cause)) ||
           fail(error, "%s: %s", sample->files[PART_PHOTO].name, cause.message);
}

typedef struct {
    const ClientRun *run;
    strata_result **results; /* one for each thread */
    Progress progress;
    atomic_size_t done, failed;
} Runner;

typedef struct {
    Runner *runner;
    size_t entry;
    Sample *sample;
    Arena *scratch;
} Attempt;

static bool attempt(void *context, Error *error) {
    const Attempt *call = context;
    const ClientRun *run = call->runner->run;
    return sample_open(call->sample, run->use, call->scratch, error) &&
           run->body(run->context, call->entry, call->sample,
                     call->runner->results[omp_get_thread_num()], call->scratch, error);
}

static bool run_one(void *context, size_t entry, Sample *sample, Arena *scratch, Error *error) {
    Runner *runner = context;
    if (!sample || !guarded(attempt, &(Attempt){runner, entry, sample, scratch}, error)) {
        if (sample && !strcmp(error->message, OUT_OF_MEMORY))
            error_locate(error, "%s", sample->files[PART_PHOTO].name);
        program_complain("strata", error);
        runner->failed++;
    }
    runner->done++;
    if (omp_get_thread_num() == 0)
        progress_show(&runner->progress, runner->done, NULL);
    return true;
}

/* Linux may start a new thread on its parent's core, where the two take turns spinning for longer
 * than one photograph takes. So each is moved to a core of its own, and then set free. */
static void spread_threads(void) {
    cpu_set_t allowed;
    int home = sched_getcpu();
    if (home < 0 || omp_get_proc_bind() || sched_getaffinity(0, sizeof allowed, &allowed))
        return;
#pragma omp parallel
    {
        int core = home;
        for (int steps = omp_get_thread_num(); steps; steps -= CPU_ISSET(core, &allowed) != 0)
            core = (core + 1) % CPU_SETSIZE;
        cpu_set_t own;
        CPU_ZERO(&own);
        CPU_SET(core, &own);
        sched_setaffinity(0, sizeof own, &own);
        sched_setaffinity(0, sizeof allowed, &allowed);
    }
}

static void free_result(void *result) {
    strata_result_free(result);
}

strata_result *client_result(Arena *arena) {
    strata_result *result = strata_result_new();
    if (!result)
        out_of_memory();
    arena_defer(arena, free_result, result);
    return result;
}

size_t client_run(const ClientRun *run, Arena *arena) {
    size_t threads = (size_t)omp_get_max_threads(), total = 0;
    for (size_t entry = 0; entry < run->dataset->count; entry++)
        total += run->wanted[entry];
    Runner runner = {.run = run,
                     .results = NEW(arena, strata_result *, threads),
                     .progress = progress_start(run->phase, "images", total)};
    for (size_t thread = 0; thread < threads; thread++)
        runner.results[thread] = client_result(arena);
    spread_threads();
    Error error;
    if (!dataset_visit(run->dataset, run->wanted, run_one, &runner, &error)) {
        program_complain("strata", &error);
        runner.failed += MAX(total - runner.done, (size_t)1);
    }
    progress_end(&runner.progress);
    return runner.failed;
}

typedef struct {
    const char *key;
    size_t entry;
} Keyed;

static int by_key(const void *left, const void *right) {
    const Keyed *a = left, *b = right;
    int order = strcmp(a->key, b->key);
    return order ? order : COMPARE(a->entry, b->entry);
}

static const char *source_of(const Dataset *dataset, size_t entry) {
    return dataset->sources.items[dataset->entries[entry].source].path;
}

static void refuse_repeated_keys(Inputs *inputs, Arena *arena) {
    const Dataset *dataset = &inputs->dataset;
    Keyed *keyed = NEW(arena, Keyed, dataset->count);
    for (size_t entry = 0; entry < dataset->count; entry++)
        keyed[entry] = (Keyed){dataset->entries[entry].key, entry};
    qsort(keyed, dataset->count, sizeof *keyed, by_key);
    for (size_t i = 1, first = 0; i < dataset->count; i++) {
        if (strcmp(keyed[i].key, keyed[first].key) != 0) {
            first = i;
            continue;
        }
        say("strata: %s: its key '%s' is also that of a photograph in %s, and their predictions "
            "would have one name: run the two apart",
            source_of(dataset, keyed[i].entry), keyed[i].key,
            source_of(dataset, keyed[first].entry));
        inputs->wanted[keyed[i].entry] = false;
        inputs->faults++;
    }
}

bool client_inputs(const char *const *paths, size_t count, bool keys_name_files, Arena *arena,
                   Inputs *inputs, Error *error) {
    Dataset *dataset = &inputs->dataset;
    if (!dataset_open(paths, count, arena, dataset, error))
        return false;
    for (size_t i = 0; i < dataset->fault_count; i++)
        say("strata: %s", dataset->faults[i]);
    inputs->faults = dataset->fault_count;
    inputs->wanted = memset(NEW(arena, bool, dataset->count), true, dataset->count);
    if (keys_name_files)
        refuse_repeated_keys(inputs, arena);
    if (!dataset->count && inputs->faults)
        return fail(error, "%s", "");
    return dataset->count ||
           fail(error, "%s%s: holds no photograph", paths[0], count > 1 ? " and the rest" : "");
}

const char *prediction_path(const char *folder, const char *key, const Task *task,
                            const Output *output, Arena *arena) {
    return path_join(folder, arena_printf(arena, "%s.pred.%s.%s", key, task->name, output->suffix),
                     arena);
}
