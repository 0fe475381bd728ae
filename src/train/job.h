/* The training job as a method sees it. The job reads, shares and splits the samples, reports
 * progress, keeps checkpoints and exports the model; a method makes passes over the samples and
 * hands the results to learners. */
#pragma once

#include "base/parallel.h"
#include "learn/rows.h"
#include "learn/step.h"
#include "tasks/task.h"

typedef struct JobState JobState;

typedef struct {
    Team *team;
    Arena *arena;           /* lasts as long as the job */
    size_t count;           /* this rank's samples */
    const Origin *origins;  /* of each */
    const uint64_t *scenes; /* of each: a hash that samples share if they must not be parted */
    size_t total;           /* samples in the training folds, on all ranks */
    /* For choosing settings: the held-out set is fold 0, or --validate. The final fit may use all
     * of TRAINING_FOLDS. */
    Split tuning;
    uint64_t seed;
    JobState *state;
} Job;

enum { RECORD_PARTS = 12 };

/* What a pass keeps of one sample: arrays without pointers, since the job may put them on disk.
 * They come back aligned to ARENA_ALIGNMENT, and read-only. */
typedef struct {
    Bytes parts[RECORD_PARTS];
} Record;

typedef struct {
    const char *name; /* for progress, as "junction features" */
    /* Runs on many threads at once. The sample is narrowed to its picture. The record starts empty,
     * and may point into `scratch`. */
    bool (*extract)(const void *context, const Sample *sample, Origin origin, Arena *scratch,
                    Record *record, Error *error);
    const void *context;
    /* A hash of everything in the context that changes a record: settings, and section_hash of any
     * model. Cached records are found by it, and by a hash of the program. */
    uint64_t fingerprint;
    bool uses_fold; /* records depend on origin.fold */
} Pass;

/* Gives a record for each of this rank's samples, in `bulk`: see team_bulk_arena. Collective. */
bool job_extract(Job *job, const Pass *pass, Arena *bulk, const Record **records, Error *error);

/* Sums over all samples a pass's first part, which is `width` doubles or empty. Collective. */
bool job_sum(Job *job, const Pass *pass, double *totals, size_t width, Error *error);

/* A parallel_for on every rank that shows progress and can be stopped, for long work between steps.
 * Nothing of it is saved. Collective. */
bool job_for_each(const Job *job, const char *name, size_t count, ParallelBody *body, void *context,
                  Error *error);

/* The mean of `values`, one for each of this rank's samples, over those in `folds` that are not
 * NaN. NaN when there are none. Collective. */
double job_mean(const Job *job, const double *values, FoldSet folds);

/* Which parts of a record hold what. Targets and weights are absent when left 0, or empty. */
typedef struct {
    int features, targets, weights;
} RowParts;

/* A block for each record, with rows of `dims` floats. */
Rows record_rows(const Job *job, const Record *records, RowParts parts, int dims, Arena *arena);

/* One line for the user, printed by rank 0. */
void job_say(const Job *job, const char *format, ...) PRINTF_LIKE(2);

/* Records the method's score on the held-out set in the model and the log; the last call counts.
 * One with NaN does nothing. A search over settings compares models by it. */
void job_set_score(Job *job, const char *figure, double value, bool lower_is_better);

/* Says the last score, and moves it to a task's section. The job does so for the root, with a
 * `task` of "". */
void job_close_score(Job *job, const char *task, Section section);
