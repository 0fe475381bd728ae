/* What the parts of the job share. Methods see only job.h. */
#pragma once

#include "train/job/checkpoint.h"
#include "train/job/journal.h"
#include "train/job/run.h"
#include "train/job/shares.h"

/* A sample of this rank that the method can use. */
typedef struct {
    size_t entry;
    uint64_t content; /* a hash of its files */
} OwnSample;

typedef struct Extraction Extraction;

struct JobState {
    Monitor monitor; /* first, so that its functions find the rest */
    Cluster *cluster;
    const JobRequest *request;
    Journal journal;
    Shares shares;
    const OwnSample *samples;
    uint64_t data_hash;
    json_t *score;

    const char *checkpoint_folder;
    Checkpoint *checkpoint;         /* NULL except on rank 0 */
    LIST(Extraction *) extractions; /* in order; NULL once the method has freed the records */
    bool resumed, advanced;         /* past what the checkpoint held */
    uint64_t lineage;               /* of the passes so far, and so of every model that they used */
    bool in_step;
    size_t steps_ended, steps_saved;
    size_t ticks, next_poll, poll_stride; /* within the present step */
    double last_poll, longest_pause, last_saved, saving_seconds;
};

/* survey.c: opens this rank's samples, keeps those that the method can use, and deals the folds.
 * Collective. */
bool job_survey(Job *job, Error *error);

/* monitor.c: progress, checkpoints and stops for the learners' steps. */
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

/* extract.c: puts the records that are not yet on disk there. Not collective. */
bool extraction_save(Extraction *extraction, Error *error);
