#include "api/handles.h"

#include "config.h"
#include "kernels/kernels.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *strata_version(void) {
    return PACKAGE_VERSION;
}

typedef struct {
    ModelSource source;
    strata_model *model;
} Loading;

static bool load_file(const char *path, const Task *task, strata_model *model, Error *error) {
    Section file;
    return model_file_read(path, &model->arena, &file, error) &&
           (tasks_load(file, task, &model->arena, &model->tasks, error) ||
            fail_in(error, "%s", path));
}

static const char *shipped_path(const char *folder, const char *name, Arena *arena) {
    return arena_printf(arena, "%s/%s.strata", folder ? folder : MODEL_FOLDER, name);
}

const char *api_neural_path(const char *folder, Arena *arena) {
    const char *path = shipped_path(folder, "neural", arena);
    return access(path, F_OK) ? NULL : path;
}

bool api_holds_models(const char *folder, Arena *arena) {
    for (const Task *const *task = TASKS; *task; task++)
        if (!access(shipped_path(folder, (*task)->name, arena), F_OK))
            return true;
    return api_neural_path(folder, arena);
}

static bool load_shipped(const ModelSource *source, const Task *wanted, strata_model *model,
                         Error *error) {
    const char *neural = source->is_light ? NULL : api_neural_path(source->folder, &model->arena);
    if (neural)
        return load_file(neural, wanted, model, error);
    for (const Task *const *task = TASKS; *task; task++)
        if (task_set(wanted) & task_set(*task) &&
            !load_file(shipped_path(source->folder, (*task)->name, &model->arena), *task, model,
                       error))
            return false;
    return true;
}

static bool load(void *context, Error *error) {
    Loading *loading = context;
    if (!kernels_check(error))
        return false;
    const ModelSource *source = &loading->source;
    if (!source->path && !source->bytes.data && !source->task)
        return fail(error, "no model was given");
    const Task *wanted = source->task ? task_or_all(source->task) : &ALL_TASKS;
    if (!wanted)
        return fail(error, "there is no task '%s'", source->task);
    strata_model *model = loading->model = calloc(1, sizeof *model);
    if (!model)
        out_of_memory();
    Section file;
    if (source->bytes.data)
        return model_file_decode(source->bytes, &model->arena, &file, error) &&
               tasks_load(file, wanted, &model->arena, &model->tasks, error);
    return source->path ? load_file(source->path, wanted, model, error)
                        : load_shipped(source, wanted, model, error);
}

strata_model *api_model(ModelSource source, strata_error *error) {
    Loading loading = {source, NULL};
    if (api_call(load, &loading, error))
        return loading.model;
    strata_model_free(loading.model);
    return NULL;
}

strata_model *strata_model_open(const char *path, strata_error *error) {
    return api_model((ModelSource){.path = path}, error);
}

strata_model *strata_model_from_memory(const void *data, size_t size, strata_error *error) {
    return api_model((ModelSource){.bytes = {data, size}}, error);
}

strata_model *strata_model_installed(const char *task, strata_error *error) {
    return api_model((ModelSource){.task = task}, error);
}

strata_model *strata_model_shipped(const char *folder, const char *task, strata_error *error) {
    return api_model((ModelSource){.task = task, .folder = folder}, error);
}

strata_model *strata_model_light(const char *task, strata_error *error) {
    return api_model((ModelSource){.task = task, .is_light = true}, error);
}

const char *strata_model_task(const strata_model *model) {
    return model->tasks.count == 1 ? model->tasks.items[0].task->name : ALL_TASKS.name;
}

const char *strata_model_method(const strata_model *model, const char *task) {
    for (size_t i = 0; task && i < model->tasks.count; i++)
        if (!strcmp(model->tasks.items[i].task->name, task))
            return json_string_value(json_object_get(model->tasks.items[i].section.json, "method"));
    return NULL;
}

void strata_model_free(strata_model *model) {
    if (model)
        arena_free(&model->arena);
    free(model);
}
