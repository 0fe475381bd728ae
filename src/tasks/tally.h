/* Named counters that add up over samples. A task's figures are a function of its tally, so the
 * same code scores one sample and a whole set. `Tally tally = {.arena = arena};` */
#pragma once

#include "base/arena.h"

typedef struct {
    const char *name;
    size_t count;
    double *cells;
} Counter;

typedef struct {
    Arena *arena;
    LIST(Counter) counters; /* sorted by name */
} Tally;

/* The cells of a counter, zero at first. A name always has the same count. */
double *tally_cells(Tally *tally, const char *name, size_t count);
/* NULL when nothing was counted under the name. */
const double *tally_find(const Tally *tally, const char *name);

/* Adds `sum` over `count` observations to a mean. */
void tally_observe(Tally *tally, const char *name, double sum, double count);
/* NaN without observations. */
double tally_mean(const Tally *tally, const char *name);

void tally_merge(Tally *total, const Tally *part);
