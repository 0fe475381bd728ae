/* Indexing a job's data, and dividing it among the ranks by cost.
 *
 * Each source is listed by one rank. Shards go to ranks whole if that is even enough, else in runs,
 * so a rank reads few of them. Other data is dealt out a sample at a time, largest first, so that
 * every rank gets its part of every set. A sample's cost is the size of its files. */
#pragma once

#include "data/dataset.h"
#include "train/job.h"

typedef struct {
    Dataset dataset;    /* all samples; with whole shards that share no key, only this rank's */
    bool *own;          /* for each entry */
    size_t fault_count; /* how many of its faults this rank is to report */
} Shares;

/* Collective. Fails if the ranks see different data. */
bool shares_make(Job *job, const char *const *paths, size_t count, Arena *arena, Shares *shares,
                 Error *error);
