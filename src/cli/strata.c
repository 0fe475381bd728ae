/* strata: finds the command. */
#include "base/buffer.h"
#include "cli/commands.h"
#include "cli/options.h"

#include <string.h>

static bool overview(int argc, char **argv, Arena *arena, Error *error) {
    Buffer about = {.arena = arena};
    buffer_printf(&about, "Depth from a single photograph. An INPUT is a photograph, a folder or "
                          "an archive.\n\nTasks (strata TASK --help lists the options):");
    for (const Task *const *task = TASKS; *task; task++)
        buffer_printf(&about, "\n  %-11s%s", (*task)->name, (*task)->summary);
    Command command = {.usage = "strata TASK INPUT... -o DIR [-m MODEL] [OPTION]...\n"
                                "strata all INPUT... -o DIR [-m MODEL] [OPTION]...\n"
                                "strata eval TASK DATA... [OPTION]...\n"
                                "strata info MODEL",
                       .about = about.data,
                       .example = "strata depth holiday.jpg -o out/"};
    Arguments arguments;
    return (options_parse(&command, argc, argv, arena, &arguments, error) &&
            options_answer(&command, &arguments)) ||
           fail_usage(error, "the first argument must be a task, all, eval or info");
}

static bool strata(int argc, char **argv, Arena *arena, Error *error) {
    if (argc < 2 || argv[1][0] == '-')
        return overview(argc, argv, arena, error);
    if (!strcmp(argv[1], "eval"))
        return command_eval(argc - 1, argv + 1, arena, error);
    if (!strcmp(argv[1], "info"))
        return command_info(argc - 1, argv + 1, arena, error);
    const Task *task = task_or_all(argv[1]);
    return task ? command_predict(task, argc - 1, argv + 1, arena, error)
                : fail_usage(error, "unknown task '%s'", argv[1]);
}

int main(int argc, char **argv) {
    return program_run("strata", strata, argc, argv);
}
