/* Running a training job, from the data's paths to the model's file. */
#pragma once

#include "cluster/cluster.h"
#include "tasks/depth/unit_check.h"
#include "train/trainer.h"

typedef struct {
    const Trainer *trainer;
    const Method *method;
    const void *settings;   /* the method's */
    uint64_t settings_hash; /* of them and of the program's version */
    TextList data, validation;
    const char *output;
    int seed;
    bool skip_bad;
    double depth_unit; /* as in a Dataset */
    ReferenceOpener *open_reference;
    /* None of these changes the model. Zero or NULL is the default. */
    const char *log, *cache, *checkpoint, *spill;
    size_t memory;
    double time_limit, checkpoint_interval;
    bool restart;
    double started; /* by clock_seconds */
} JobRequest;

enum { DEFAULT_CHECKPOINT_INTERVAL = 300 };

/* Collective: all ranks succeed, or get the same error. */
bool job_run(Cluster *cluster, const JobRequest *request, Arena *arena, Error *error);

/* Asks the job to stop at a checkpoint. Safe in a signal handler. */
void job_request_stop(void);
