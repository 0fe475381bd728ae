#include "tasks/scene/method.h"

#include <string.h>

bool scene_predictor_load(const SceneMethod *methods, Section model, Arena *arena,
                          ScenePredictor *predictor, Error *error) {
    const char *task, *name;
    if (!json_fields(model.json, error, "{s:s, s:s}", "task", &task, "method", &name))
        return false;
    for (const SceneMethod *method = methods; method->name; method++)
        if (!strcmp(method->name, name)) {
            *predictor = (ScenePredictor){.method = method};
            return method->load(model, arena, &predictor->state, &predictor->classes, error);
        }
    return fail(error, "this version has no %s method '%s'", task, name);
}
