/* strata info: what a model file holds. */
#include "cli/client.h"
#include "cli/commands.h"
#include "cli/print.h"

#include <unistd.h>

static const Option OPTIONS[] = {
    {"json", NULL, "print model.json as it is", OPTION_FLAG, .offset = 0},
    {0},
};

bool command_info(int argc, char **argv, Arena *arena, Error *error) {
    bool as_json = false;
    Command command = {"strata info MODEL [--json]",
                       "Checks a model, and prints its task, method, settings and training "
                       "summary. The name of a task stands for its shipped model.",
                       "strata info order.strata", &(OptionGroup){NULL, OPTIONS, &as_json}, 1};
    Arguments arguments;
    if (!options_parse(&command, argc, argv, arena, &arguments, error))
        return false;
    if (options_answer(&command, &arguments))
        return true;
    if (arguments.count != 1)
        return fail_usage(error, "info takes one MODEL");
    const char *path = arguments.words[0];
    const Task *shipped = access(path, F_OK) ? task_named(path) : NULL;
    const strata_model *model = client_open(shipped ? NULL : path, shipped, arena, error);
    if (!model)
        return false;
    if (as_json) {
        print_json(model->file.json, arena);
        return true;
    }
    size_t count = model->file.set->arrays.count, bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += array_bytes(&model->file.set->arrays.items[i].array);
    print_fields(model->file.json, NULL, arena);
    print_fields(json_keep(arena, json_pack("{s:I, s:I}", "arrays", (json_int_t)count,
                                            "bytes in arrays", (json_int_t)bytes)),
                 NULL, arena);
    return true;
}
