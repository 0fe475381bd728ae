/* Several tasks at once. A model of several has "task": "all", and a section named after each task
 * that it answers. Any other model is one task's, from its root. */
#pragma once

#include "tasks/task.h"

/* Stands for all of TASKS, as `all` does on the command line. It has a name, a summary, what the
 * tasks need of a sample, and a `load` that gives LoadedTasks. */
extern const Task ALL_TASKS;

/* As task_named, but it also knows "all". */
const Task *task_or_all(const char *name);

/* A bit for each place in TASKS. */
typedef unsigned TaskSet;

/* Of one task, or of ALL_TASKS. */
TaskSet task_set(const Task *task);
bool tasks_take_segments(TaskSet set);
/* From "depth,order". */
bool task_set_parse(const char *names, Arena *arena, TaskSet *set, Error *error);
/* As "order, depth". */
const char *task_set_names(TaskSet set, Arena *arena);

typedef struct {
    const Task *task;
    Section section;
    const void *predictor;
} LoadedTask;

typedef LIST(LoadedTask) LoadedTasks;

/* Appends the model's `wanted` task; or for ALL_TASKS all that it has, in the order of TASKS. */
bool tasks_load(Section model, const Task *wanted, Arena *arena, LoadedTasks *loaded, Error *error);

TaskSet tasks_loaded(LoadedTasks loaded);

/* Fails if a model that answers `held` lacks any of `wanted`. */
bool tasks_check_held(TaskSet held, TaskSet wanted, Arena *arena, Error *error);

/* What `name`, which is "ply" or "depth.ply", is called within `task`. NULL if it is another's. */
const char *name_within_task(const Task *task, const char *name);
/* The task's output of such a name, or NULL. */
const Output *task_output_within(const Task *task, const char *name);
