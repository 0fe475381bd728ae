#include "cli/wanted_files.h"

#include "base/buffer.h"

#include <string.h>

WantedFiles files_of(const Task *asked, Arena *arena) {
    WantedFiles files = {0};
    for (const Task *const *task = TASKS; *task; task++)
        for (const Output *output = (*task)->outputs; output->name; output++)
            if (task_set(asked) & task_set(*task))
                PUSH(arena, files, (WantedFile){*task, output, false});
    return files;
}

static const char *output_names(const Task *task, bool defaults_only, Arena *arena) {
    WantedFiles files = files_of(task, arena);
    Buffer names = {.arena = arena};
    for (const WantedFile *file = files.items; file < files.items + files.count; file++)
        if (task == &ALL_TASKS)
            buffer_printf(&names, "%s%s.%s", names.size ? ", " : "", file->task->name,
                          file->output->name);
        else if (!defaults_only || file->output->policy != OUTPUT_ON_REQUEST)
            buffer_printf(&names, "%s%s", names.size ? ", " : "", file->output->name);
    return names.data;
}

const char *files_help(const Task *task, Arena *arena) {
    return arena_printf(
        arena, "the files to write, of %s (default: %s)", output_names(task, false, arena),
        task == &ALL_TASKS ? "each task's usual ones; a name without its task is every task's"
                           : output_names(task, true, arena));
}

TaskSet files_tasks(WantedFiles files) {
    TaskSet tasks = 0;
    for (size_t i = 0; i < files.count; i++)
        tasks |= task_set(files.items[i].task);
    return tasks;
}

bool files_include(WantedFiles files, const char *output) {
    for (size_t i = 0; i < files.count; i++)
        if (!strcmp(files.items[i].output->name, output))
            return true;
    return false;
}

/* Marks the files of that name, and gives their number. One that is the only such is required. */
static size_t ask_for(const char *name, WantedFiles files, bool *chosen) {
    size_t count = 0, last = 0;
    for (size_t i = 0; i < files.count; i++)
        if (task_output_within(files.items[i].task, name) == files.items[i].output)
            chosen[last = i] = true, count++;
    if (count == 1)
        files.items[last].is_required = true;
    return count;
}

static bool is_chosen(const Task *task, const char *output, WantedFiles files, const bool *chosen) {
    for (size_t i = 0; i < files.count; i++)
        if (chosen[i] && files.items[i].task == task &&
            (!output || !strcmp(files.items[i].output->name, output)))
            return true;
    return false;
}

/* NULL on a fault. */
static const bool *ask_for_all(const Task *task, TextList lists, WantedFiles every, Arena *arena,
                               Error *error) {
    bool *chosen = NEW_ZERO(arena, bool, every.count);
    for (size_t i = 0; i < lists.count; i++) {
        char *list = arena_printf(arena, "%s", lists.items[i]);
        for (const char *name; (name = strsep(&list, ", "));) {
            if (*name && !ask_for(name, every, chosen)) {
                error_set(error, STATUS_USAGE, "--write: %s has no output '%s', only %s",
                          task->name, name, output_names(task, false, arena));
                return NULL;
            }
        }
    }
    return chosen;
}

bool files_named(const Task *task, TextList lists, Arena *arena, WantedFiles *files, Error *error) {
    WantedFiles every = files_of(task, arena);
    const bool *chosen = ask_for_all(task, lists, every, arena, error);
    *files = (WantedFiles){0};
    for (size_t i = 0; chosen && i < every.count; i++)
        if (chosen[i])
            PUSH(arena, *files, every.items[i]);
    return chosen != NULL;
}

bool files_choose(const Task *task, TextList lists, Arena *arena, WantedFiles *files,
                  Error *error) {
    WantedFiles every = files_of(task, arena);
    const bool *chosen = ask_for_all(task, lists, every, arena, error);
    if (!chosen)
        return false;
    *files = (WantedFiles){0};
    for (size_t i = 0; i < every.count; i++) {
        WantedFile file = every.items[i];
        bool is_usual = !lists.count && file.output->policy != OUTPUT_ON_REQUEST;
        bool goes_along = file.output->policy == OUTPUT_ALWAYS &&
                          (task == file.task || is_chosen(file.task, NULL, every, chosen));
        bool gives_unit =
            !strcmp(file.output->name, "json") && is_chosen(file.task, "png", every, chosen);
        if (chosen[i] || is_usual || goes_along || gives_unit)
            PUSH(arena, *files, file);
    }
    return true;
}

bool files_keep_answered(WantedFiles *files, TaskSet answered, Arena *arena, Error *error) {
    WantedFiles kept = {0};
    for (size_t i = 0; i < files->count; i++)
        if (files->items[i].is_required || answered & task_set(files->items[i].task))
            PUSH(arena, kept, files->items[i]);
    if (kept.count)
        *files = kept;
    return tasks_check_held(answered, files_tasks(*files), arena, error);
}
