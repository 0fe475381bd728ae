/* When a job saves and when it stops. */
#pragma once

#include "train/job/state.h"

/* Progress, checkpoints and stops for the learners' steps. */
Monitor job_monitor(void);
/* Whether this rank wants the job to stop now. Call it every second or faster. */
bool job_wants_stop(JobState *state);
bool job_checkpoint_due(const JobState *state);
/* Writes this rank's part of a checkpoint. Not collective. */
bool job_save(JobState *state, Error *error);
/* The same, but a failure is only reported, since training can go on without it. */
void job_save_if_possible(JobState *state);
/* Saves, and fails with STATUS_STOPPED. Collective. */
bool job_stop(JobState *state, Error *error);
