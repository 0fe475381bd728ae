/* The cores and memory that a rank may use, by its binding, its control group and Slurm. */
#pragma once

#include "base/arena.h"

#include <sched.h>

typedef struct {
    int threads;
    size_t memory;
    const char *advice; /* on a binding that leaves cores idle; else NULL */
} Allowance;

cpu_set_t allowed_cores(void);

/* For rank `place` of the `ranks` on a host, given each one's allowed_cores. */
Allowance allowance_of(const cpu_set_t *cores, int ranks, int place, Arena *arena);

/* The number that an environment variable starts with, or 0. */
long environment_number(const char *name);
