/* strata info: what a model file holds. */
#include "cli/client.h"
#include "cli/commands.h"
#include "cli/print.h"

static const Option OPTIONS[] = {
    {"json", NULL, "print model.json as it is", OPTION_FLAG, .offset = 0},
    {0},
};

/* As model.json, but of the tasks that were loaded: one task has its fields at the top. */
static json_t *describe(LoadedTasks loaded, Arena *arena) {
    Section first = loaded.items[0].section, root = section_root(first);
    if (loaded.count > 1 && !*first.prefix) {
        json_t *several = json_keep(arena, json_pack("{s:s}", "task", ALL_TASKS.name));
        for (size_t i = 0; i < loaded.count; i++)
            json_object_set(several, loaded.items[i].task->name, loaded.items[i].section.json);
        return several;
    }
    if (loaded.count > 1 || !*first.prefix)
        return root.json;
    json_t *one = json_keep(arena, json_deep_copy(root.json));
    json_object_del(json_object_get(one, "training"), "held_out"); /* which may be another's */
    for (const Task *const *task = TASKS; *task; task++)
        json_object_del(one, (*task)->name);
    json_object_update_recursive(one, first.json);
    return one;
}

static json_t *count_arrays(LoadedTasks loaded, Arena *arena) {
    size_t count = 0, bytes = 0;
    for (size_t i = 0; i < loaded.count; i++) {
        const ArraySet *file = loaded.items[i].section.set;
        if (i && file == loaded.items[i - 1].section.set)
            continue;
        count += file->arrays.count;
        for (size_t k = 0; k < file->arrays.count; k++)
            bytes += array_bytes(&file->arrays.items[k].array);
    }
    return json_keep(arena, json_pack("{s:I, s:I}", "arrays", (json_int_t)count, "bytes in arrays",
                                      (json_int_t)bytes));
}

bool command_info(int argc, char **argv, Arena *arena, Error *error) {
    bool as_json = false;
    Command command = {"strata info MODEL [--json]",
                       "Checks a model, and prints its tasks, methods, settings and training "
                       "summary. The name of a task stands for its shipped model, as do all and "
                       "light.",
                       "strata info order.strata", &(OptionGroup){NULL, OPTIONS, &as_json}, 1};
    Arguments arguments;
    if (!options_parse(&command, argc, argv, arena, &arguments, error))
        return false;
    if (options_answer(&command, &arguments))
        return true;
    if (arguments.count != 1)
        return fail_usage(error, "info takes one MODEL");
    const char *path = arguments.words[0];
    const Task *shipped = names_file(path) ? NULL : task_or_all(path);
    const strata_model *model =
        client_open(shipped ? NULL : path, shipped ? shipped : &ALL_TASKS, arena, error);
    if (!model)
        return false;
    if (as_json) {
        print_json(describe(model->tasks, arena), arena);
        return true;
    }
    print_fields(describe(model->tasks, arena), NULL, arena);
    print_fields(count_arrays(model->tasks, arena), NULL, arena);
    return true;
}
