/* A trip through the samples on every rank at once. The ranks do not wait for each other until the
 * end, yet all soon learn of a failure or a stop on one. */
#pragma once

#include "train/job/state.h"

#include <stdatomic.h>

typedef struct {
    JobState *state;
    size_t total;
    atomic_size_t done;
    atomic_bool halted;
    double last_pulse;
} Sweep;

/* `own` is the number of this rank's items, or 0 if not known. Collective. */
void sweep_begin(Sweep *sweep, JobState *state, const char *name, const char *unit, size_t own);

/* Counts an item as done. False when the sweep is to end early. Any thread of a loop calls it. */
bool sweep_advance(Sweep *sweep, Error *error);

/* `ok` and `error` are this rank's outcome; the result is everyone's. Collective. */
bool sweep_end(Sweep *sweep, bool ok, Error *error);
