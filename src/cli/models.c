#include "cli/models.h"

#include "base/file.h"
#include "base/numeric.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

/* Beside the program in a build tree, or under its prefix, wherever that was moved. */
static const char *shipped_model_nearby(const Task *task, Arena *arena) {
    static const char *const FOLDERS[] = {"share", "../share/strata"};
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(FOLDERS); i++) {
        const char *path = arena_printf(arena, "%s/%s/%s.strata", path_folder(program, arena),
                                        FOLDERS[i], task->name);
        if (!access(path, F_OK))
            return path;
    }
    return NULL;
}

static void free_model(void *model) {
    strata_model_free(model);
}

const strata_model *client_open(const char *path, const Task *shipped, Arena *arena, Error *error) {
    if (!path)
        path = shipped_model_nearby(shipped, arena);
    strata_error cause;
    strata_model *model =
        path ? strata_model_open(path, &cause) : strata_model_installed(shipped->name, &cause);
    if (model)
        arena_defer(arena, free_model, model);
    else
        error_set(error, STATUS_FAILED, "%s", cause.message);
    return model;
}

const void *shipped_depth_reference(Arena *arena) {
    Error unused; /* strata-train and strata-data also run where no model is installed */
    const strata_model *model = client_open(NULL, task_named("depth"), arena, &unused);
    const char *method =
        model ? json_string_value(json_object_get(model->file.json, "method")) : NULL;
    return method && !strcmp(method, "neural") ? model->predictor : NULL;
}
