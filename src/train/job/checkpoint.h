/* The state of a job's steps (learn/step.h), in the file `steps` of its checkpoint folder. The
 * folder also holds extracted features: see pack.h. Rank 0 alone has a Checkpoint. */
#pragma once

#include "learn/step.h"

typedef struct {
    uint64_t settings, data;
} JobIdentity;

typedef struct {
    uint64_t name; /* hashed with its lineage */
    Bytes state;
} SavedStep;

typedef LIST(SavedStep) SavedSteps;

typedef struct {
    Arena *arena;
    const char *folder;
    int lock;
    JobIdentity identity;
    SavedSteps steps;
} Checkpoint;

/* Makes the folder and locks it until the arena goes, when it is removed if it holds nothing. */
Checkpoint *checkpoint_open(const char *folder, Arena *arena, Error *error);

/* Reads the steps of an earlier run, if there was one. Another job's are an error; damaged ones are
 * reported and dropped. */
bool checkpoint_load(Checkpoint *checkpoint, JobIdentity identity, bool *found, Error *error);

/* Fills the regions of the job's step number `index`, if it was saved with the same `lineage`: a
 * hash of what it learns from. */
bool checkpoint_restore(Checkpoint *checkpoint, size_t index, uint64_t lineage, const Step *step);
/* Keeps the regions of that step for the next write. */
void checkpoint_keep(Checkpoint *checkpoint, size_t index, uint64_t lineage, const Step *step);

bool checkpoint_write(const Checkpoint *checkpoint, Error *error);

/* Removes the files that jobs put in a folder, and no others. */
void checkpoint_clear(const char *folder);

/* The steps point into `file`. False if it is damaged. */
bool checkpoint_decode(Bytes file, Arena *arena, JobIdentity *identity, SavedSteps *steps);
