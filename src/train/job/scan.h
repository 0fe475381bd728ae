/* A loop over the samples on every rank at once. The ranks do not wait for each other until the
 * end, yet all soon learn of a failure or a stop on one. */
#pragma once

#include "train/job/monitor.h"

#include <stdatomic.h>

typedef struct {
    JobState *state;
    size_t total;
    atomic_size_t done;
    atomic_bool halted;
    double last_pulse;
} Scan;

/* `own` is the number of this rank's items, or 0 if not known. Collective. */
void scan_begin(Scan *scan, JobState *state, const char *name, const char *unit, size_t own);

/* Counts an item as done. False when the scan is to end early. Any thread of a loop calls it. */
bool scan_advance(Scan *scan, Error *error);

/* `ok` and `error` are this rank's outcome; the result is everyone's. Collective. */
bool scan_end(Scan *scan, bool ok, Error *error);
