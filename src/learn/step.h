/* Progress and checkpoints for a learner.
 *
 * Training is a fixed sequence of steps. A step names the memory that holds its state, free of
 * pointers and of anything that belongs to one rank's samples. In a resumed job step_begin fills
 * that memory with what rank 0 had at the last tick, or at the end if the step finished:
 *
 *     Step step = step_begin(team, "k-means", regions, 2);
 *     while (!state.finished) {
 *         ...
 *         if (!step_tick(&step, (Report){...}, error))
 *             return false;
 *     }
 *     step_end(&step);
 *
 * Ticks should come every few seconds or faster. Steps do not nest. All calls are collective. */
#pragma once

#include "learn/team.h"

typedef struct {
    void *data;
    size_t size;
} StateRegion;

/* A zero stands for a figure that the learner does not have. */
typedef struct {
    size_t done, total;
    double objective, gap, held_out;
} Report;

typedef struct {
    Team *team;
    const char *name;
    const StateRegion *regions; /* must outlive the step */
    size_t region_count;
} Step;

struct Monitor {
    void (*begin)(Monitor *monitor, const Step *step);
    bool (*tick)(Monitor *monitor, const Step *step, Report report, Error *error);
    void (*end)(Monitor *monitor, const Step *step);
    /* Between steps, every sum over the samples is a place to stop. These may be NULL. */
    bool (*wants_stop)(Monitor *monitor);
    bool (*stop)(Monitor *monitor, Error *error);
};

Step step_begin(Team *team, const char *name, const StateRegion *regions, size_t region_count);
/* False when the job is to stop, which the learner passes upward like any error. */
bool step_tick(const Step *step, Report report, Error *error);
void step_end(const Step *step);
