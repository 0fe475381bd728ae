/* Which files a prediction writes: --write, or else each task's usual ones. */
#pragma once

#include "base/option.h"
#include "tasks/several.h"

typedef struct {
    const Task *task;
    const Output *output;
    bool is_required; /* it is a fault if the model has nothing to put in it */
} WantedFile;

typedef LIST(WantedFile) WantedFiles;

/* The help of --write. Here and below `task` may be ALL_TASKS. */
const char *files_help(const Task *task, Arena *arena);

WantedFiles files_of(const Task *asked, Arena *arena);

/* `lists` are the values of --write. The second adds the files that go with those named. */
bool files_named(const Task *task, TextList lists, Arena *arena, WantedFiles *files, Error *error);
bool files_choose(const Task *task, TextList lists, Arena *arena, WantedFiles *files, Error *error);

/* Drops the files of other tasks than a model's, unless they are required or nothing is left. */
bool files_keep_answered(WantedFiles *files, TaskSet answered, Arena *arena, Error *error);

TaskSet files_tasks(WantedFiles files);
bool files_include(WantedFiles files, const char *output);
