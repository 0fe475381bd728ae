/* How a task is trained. A trainer is a folder here and a row in the table of trainer.c. A method
 * is a Recipe in a folder of its family, and a row in its trainer's table. */
#pragma once

#include "base/option.h"
#include "train/job.h"

typedef struct Method Method;

enum { OPTION_TABLES = 3 };

/* How a method is trained, or several that differ only by Method.variant. */
typedef struct {
    /* Fills `model` alike on every rank, and fails on all ranks or none. The job has set "task" and
     * "method"; feature settings go under "features", and figures under "training". */
    bool (*train)(Job *job, const Method *method, const void *settings, Section model,
                  Error *error);
    /* Samples without the truth are skipped and counted. */
    bool (*can_use)(const void *settings, const Sample *sample);
    /* Only these are accepted, and --help names the methods that take each. A table that recipes
     * share describes the struct with which their settings begin. */
    const Option *options[OPTION_TABLES];
    size_t settings_size;
    const void *defaults; /* NULL: zeros */
    /* Refuses settings that do not go together, before any work. May be NULL. */
    bool (*check)(const Method *method, const void *settings, Error *error);
} Recipe;

struct Method {
    const char *name, *summary;
    const Recipe *recipe;
    int variant;
};

typedef struct {
    const Task *task;
    const Method *methods; /* neural, then the light one; ends with a zeroed Method */
    bool reads_depth_late; /* so the job checks the depth maps before any training */
    const char *truth;     /* for the message when none has it: "a mask, with `order` or depth" */
} Trainer;

extern const Trainer ORDER_TRAINER, EDGES_TRAINER, DEPTH_TRAINER, SCALE_TRAINER, STAGE_TRAINER,
    ALL_TRAINER;

/* Ends with NULL. */
extern const Trainer *const TRAINERS[];
