#include "tasks/several.h"

#include "base/buffer.h"
#include "tasks/depth/method.h"

#include <string.h>

static bool load_all(Section model, Arena *arena, const void **predictor, Error *error) {
    LoadedTasks *loaded = NEW_ZERO(arena, LoadedTasks, 1);
    *predictor = loaded;
    return tasks_load(model, &ALL_TASKS, arena, loaded, error);
}

const Task ALL_TASKS = {
    .name = "all",
    .summary = "order, edges, depth, scale and stage together",
    .load = load_all,
    .least_pixels = DEPTH_LEAST_PIXELS,
    .takes_segments = true,
    .map_use = MAP_FOR_METRES,
};

const Task *task_or_all(const char *name) {
    return strcmp(name, ALL_TASKS.name) ? task_named(name) : &ALL_TASKS;
}

TaskSet task_set(const Task *task) {
    TaskSet set = 0;
    for (int i = 0; TASKS[i]; i++)
        if (task == TASKS[i] || task == &ALL_TASKS)
            set |= 1U << i;
    return set;
}

bool tasks_take_segments(TaskSet set) {
    for (const Task *const *task = TASKS; *task; task++)
        if (set & task_set(*task) && (*task)->takes_segments)
            return true;
    return false;
}

bool task_set_parse(const char *names, Arena *arena, TaskSet *set, Error *error) {
    char *list = arena_printf(arena, "%s", names);
    *set = 0;
    for (const char *name; (name = strsep(&list, ", "));) {
        if (*name && !task_named(name))
            return fail(error, "there is no task '%s', only %s", name,
                        task_set_names(task_set(&ALL_TASKS), arena));
        *set |= task_set(task_named(name));
    }
    return *set || fail(error, "the list of tasks is empty");
}

const char *task_set_names(TaskSet set, Arena *arena) {
    Buffer names = {.arena = arena};
    for (const Task *const *task = TASKS; *task; task++)
        if (set & task_set(*task))
            buffer_printf(&names, "%s%s", names.size ? ", " : "", (*task)->name);
    return names.data;
}

TaskSet tasks_loaded(LoadedTasks loaded) {
    TaskSet set = 0;
    for (size_t i = 0; i < loaded.count; i++)
        set |= task_set(loaded.items[i].task);
    return set;
}

bool tasks_check_held(TaskSet held, TaskSet wanted, Arena *arena, Error *error) {
    return !(wanted & ~held) ||
           fail(error, "is a model for %s, not for %s", task_set_names(held, arena),
                task_set_names(wanted & ~held, arena));
}

static bool find_held(Section model, const Task **kind, TaskSet *held, Error *error) {
    const char *name;
    if (!json_fields(model.json, error, "{s:s}", "task", &name))
        return false;
    *kind = task_or_all(name);
    if (!*kind)
        return fail(error, "this version has no task '%s'", name);
    *held = task_set(*kind);
    for (const Task *const *task = TASKS; *kind == &ALL_TASKS && *task; task++)
        if (!section_has(model, (*task)->name))
            *held &= ~task_set(*task);
    return *held || fail(error, "the model holds no task that this version has");
}

bool tasks_load(Section model, const Task *wanted, Arena *arena, LoadedTasks *loaded,
                Error *error) {
    const Task *kind;
    TaskSet held;
    if (!find_held(model, &kind, &held, error) ||
        (wanted != &ALL_TASKS && !tasks_check_held(held, task_set(wanted), arena, error)))
        return false;
    for (const Task *const *task = TASKS; *task; task++) {
        LoadedTask one = {*task, model, NULL};
        if (!(held & task_set(wanted) & task_set(*task)))
            continue;
        if (kind == &ALL_TASKS && !section_find(model, one.task->name, &one.section, error))
            return false;
        if (!one.task->load(one.section, arena, &one.predictor, error))
            return kind == &ALL_TASKS && fail_in(error, "%s", one.task->name);
        PUSH(arena, *loaded, one);
    }
    return true;
}

const char *name_within_task(const Task *task, const char *name) {
    size_t length = strlen(task->name);
    if (!strchr(name, '.'))
        return name;
    return !strncmp(name, task->name, length) && name[length] == '.' ? name + length + 1 : NULL;
}

const Output *task_output_within(const Task *task, const char *name) {
    const char *own = name_within_task(task, name);
    return own ? task_output(task, own) : NULL;
}
