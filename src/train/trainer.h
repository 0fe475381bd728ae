/* How a task is trained. A trainer is a file here and a row in the table of trainer.c. */
#pragma once

#include "base/option.h"
#include "train/job.h"

typedef struct Method {
    const char *name, *summary;
    /* Fills `model` alike on every rank, and fails on all ranks or none. The job has set "task" and
     * "method"; feature settings go under "features", and figures under "training". */
    bool (*train)(Job *job, const struct Method *method, const void *settings, Section model,
                  Error *error);
    int variant; /* for methods that share a `train` */
} Method;

typedef struct {
    const Task *task;
    const Method *methods; /* the default first; ends with a zeroed Method */
    const Option *options;
    const void *default_settings;
    size_t settings_size;
    /* Refuses settings that do not go together, before any work. May be NULL. */
    bool (*check)(const Method *method, const void *settings, Error *error);
    /* Samples without the truth are skipped and counted. */
    bool (*can_use)(const Method *method, const void *settings, const Sample *sample);
    bool reads_depth_late; /* so the job checks the depth maps before any training */
    const char *truth;     /* for the message when none has it: "a mask, with `order` or depth" */
} Trainer;

/* Ends with NULL. */
extern const Trainer *const TRAINERS[];
