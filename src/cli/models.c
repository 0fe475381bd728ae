#include "cli/models.h"

#include "base/file.h"
#include "base/numeric.h"
#include "base/progress.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

/* Beside the program in a build tree, or under its prefix, wherever that was moved. */
static const char *shipped_folder(Arena *arena) {
    static const char *const FOLDERS[] = {"share", "../share/strata"};
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(FOLDERS); i++) {
        const char *folder = arena_printf(arena, "%s/%s", path_folder(program, arena), FOLDERS[i]);
        if (api_holds_models(folder, arena))
            return folder;
    }
    return NULL;
}

const char *shipped_neural_path(Arena *arena) {
    return api_neural_path(shipped_folder(arena), arena);
}

bool names_file(const char *word) {
    return !access(word, F_OK) && !path_is_folder(word);
}

static void free_model(void *model) {
    strata_model_free(model);
}

const strata_model *client_open(const char *name, const Task *task, Arena *arena, Error *error) {
    bool is_light = name && !strcmp(name, "light") && !names_file(name);
    strata_error cause;
    strata_model *model = api_model((ModelSource){.path = is_light ? NULL : name,
                                                  .task = task->name,
                                                  .folder = shipped_folder(arena),
                                                  .is_light = is_light},
                                    &cause);
    if (model && !name && !shipped_neural_path(arena))
        say("strata: note: using the light model, which is less accurate, as " NO_NEURAL_MODEL);
    if (model)
        arena_defer(arena, free_model, model);
    else
        error_set(error, STATUS_FAILED, "%s", cause.message);
    return model;
}

const void *shipped_depth_reference(Arena *arena) {
    Error unused; /* strata-train and strata-data also run where no model is installed */
    const char *path = shipped_neural_path(arena);
    const strata_model *model =
        path ? client_open(path, task_named("depth"), arena, &unused) : NULL;
    return model ? model->tasks.items[0].predictor : NULL;
}
