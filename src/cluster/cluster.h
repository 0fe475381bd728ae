/* The ranks of a job, over MPI; or one process that no launcher started, without it. Only the main
 * thread calls these. */
#pragma once

#include "cluster/allowance.h"
#include "learn/team.h"

/* What this rank has spent on collectives so far. */
typedef struct {
    double collectives, bytes, seconds, cpu_seconds;
} Traffic;

typedef struct Channels Channels;

typedef struct {
    Team team;
    int hosts;
    bool leads_host; /* true on one rank of each */
    Allowance allowance;
    Traffic traffic;
    Channels *channels; /* NULL without MPI */
} Cluster;

/* Also sets the number of OpenMP threads. The cluster stays in place until cluster_finish. */
void cluster_start(Cluster *cluster, Arena *arena);

/* Fails if a launcher started copies that did not find each other. */
bool cluster_check_launch(const Cluster *cluster, Error *error);

/* Collective. A rank that `failed` waits a few seconds for the others; if they do not come, the
 * failure is its alone, so it ends them all, and reports `error` unless it is rank 0, which has. */
void cluster_finish(Cluster *cluster, bool failed, const Error *error);

/* A sum over the ranks that runs while they work. Starts one of `own` if none is under way, and
 * returns whether it is complete, with `totals` set. All ranks complete the same number. */
enum { PULSE_CELLS = 4 };
bool cluster_pulse(Cluster *cluster, const int64_t *own, bool wait, int64_t *totals);
