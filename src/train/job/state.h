/* What the parts of the job share. Methods see only job.h. */
#pragma once

#include "train/job/checkpoint.h"
#include "train/job/extraction.h"
#include "train/job/journal.h"
#include "train/job/run.h"
#include "train/job/shares.h"

/* A sample of this rank that the method can use. */
typedef struct {
    size_t entry;
    uint64_t content; /* a hash of its files */
    bool fills_frame; /* a pass found no bars or transparency, so the next need not look */
} OwnSample;

struct JobState {
    Monitor monitor; /* first, so that its functions find the rest */
    Cluster *cluster;
    const JobRequest *request;
    Journal journal;
    Shares shares;
    OwnSample *samples;
    uint64_t data_hash, code_hash;
    json_t *score;

    const char *checkpoint_folder;
    Checkpoint *checkpoint;         /* NULL except on rank 0 */
    LIST(Extraction *) extractions; /* of the passes so far */
    bool resumed, advanced;         /* past what the checkpoint held */
    uint64_t lineage;               /* of the passes so far, and so of every model that they used */
    bool in_step;
    size_t steps_ended, steps_saved;
    size_t ticks, next_poll, poll_stride; /* within the present step */
    double last_poll, longest_pause, last_saved, saving_seconds;
};
