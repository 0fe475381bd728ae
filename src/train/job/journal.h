/* What a job tells of itself: progress on standard error, lines of --log, and where the time went.
 * Every rank keeps one; rank 0's speaks. */
#pragma once

#include "base/progress.h"
#include "cluster/cluster.h"
#include "data/json.h"
#include "learn/step.h"

#include <stdio.h>

typedef struct {
    double seconds, cpu_seconds;
    Traffic traffic;
} Usage;

typedef struct {
    const char *name;
    Usage usage;
} Phase;

typedef struct {
    Cluster *cluster;
    Arena *arena;
    double started, last_line;
    const char *log_path; /* NULL when there is no log, or it has failed */
    int log;
    LIST(Phase) phases; /* one for each name; the first is for the time between the others */
    size_t current;
    Usage entered;
    Progress progress;
    Report latest;
} Journal;

/* `path` may be NULL. The log is appended to, so a chain of jobs leaves one. */
bool journal_open(Journal *journal, Cluster *cluster, double started, const char *path,
                  Arena *arena, Error *error);

/* Phases do not nest, and are the same on every rank. */
void journal_begin(Journal *journal, const char *phase, const char *unit);
void journal_report(Journal *journal, Report report);
void journal_end(Journal *journal);

/* A line of the log. Takes over `fields`, and adds the phase, the time and the memory. */
void journal_event(Journal *journal, const char *event, json_t *fields);

/* Collective. */
void journal_summarise(Journal *journal, size_t spilled_bytes);
