#include "api/handles.h"

#include "config.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

const char *strata_version(void) {
    return PACKAGE_VERSION;
}

typedef struct {
    const char *path; /* NULL: from `bytes` */
    Bytes bytes;
    strata_model *model;
} Loading;

static bool prepare(strata_model *model, Error *error) {
    const char *task;
    if (!json_fields(model->file.json, error, "{s:s}", "task", &task))
        return false;
    model->task = task_named(task);
    if (!model->task)
        return fail(error, "this version has no task '%s'", task);
    return model->task->load(model->file, &model->arena, &model->predictor, error);
}

static bool load(void *context, Error *error) {
    Loading *loading = context;
    if (!loading->path && !loading->bytes.data)
        return fail(error, "no model was given");
    strata_model *model = loading->model = calloc(1, sizeof *model);
    if (!model)
        out_of_memory();
    if (!loading->path)
        return model_file_decode(loading->bytes, &model->arena, &model->file, error) &&
               prepare(model, error);
    return model_file_read(loading->path, &model->arena, &model->file, error) &&
           (prepare(model, error) || fail_in(error, "%s", loading->path));
}

static strata_model *model_from(Loading loading, strata_error *error) {
    if (api_call(load, &loading, error))
        return loading.model;
    strata_model_free(loading.model);
    return NULL;
}

strata_model *strata_model_open(const char *path, strata_error *error) {
    return model_from((Loading){.path = path}, error);
}

strata_model *strata_model_from_memory(const void *data, size_t size, strata_error *error) {
    return model_from((Loading){.bytes = {data, size}}, error);
}

strata_model *strata_model_installed(const char *task, strata_error *error) {
    if (!task)
        return strata_model_open(NULL, error);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.strata", MODEL_FOLDER, task);
    return strata_model_open(path, error);
}

const char *strata_model_task(const strata_model *model) {
    return model->task->name;
}

void strata_model_free(strata_model *model) {
    if (model)
        arena_free(&model->arena);
    free(model);
}
