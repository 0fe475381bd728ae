/* Checkpoints in memory, for the tests of learners. */
#pragma once

#include "learn/step.h"

#include <string.h>

enum { MOST_STEPS = 64, MOST_REGIONS = 4 };

/* Keeps each step's state, and stops the job at every tick. */
typedef struct {
    Monitor monitor;
    Arena *arena;
    int step;
    void *saved[MOST_STEPS][MOST_REGIONS];
} Interrupter;

static inline void restore(Monitor *monitor, const Step *step) {
    Interrupter *keeper = (Interrupter *)monitor;
    for (size_t i = 0; i < step->region_count && keeper->saved[keeper->step][i]; i++)
        memcpy(step->regions[i].data, keeper->saved[keeper->step][i], step->regions[i].size);
}

static inline bool save_and_stop(Monitor *monitor, const Step *step, Report report, Error *error) {
    (void)report, (void)error;
    Interrupter *keeper = (Interrupter *)monitor;
    for (size_t i = 0; i < step->region_count; i++)
        keeper->saved[keeper->step][i] =
            arena_copy(keeper->arena, step->regions[i].data, step->regions[i].size, 1);
    return false;
}

static inline void next_step(Monitor *monitor, const Step *step) {
    (void)step;
    ((Interrupter *)monitor)->step++;
}
