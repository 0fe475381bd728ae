/* All that a learner knows of the cluster. Every function that takes a Team is collective: each
 * rank calls it, from its main thread, in the same order, also a rank without samples.
 *
 * Sums are over integers, so they do not depend on how samples fall to ranks and threads. */
#pragma once

#include "base/arena.h"
#include "base/random.h"

#include <math.h>

typedef struct Monitor Monitor;

typedef struct {
    int rank; /* another one: to send to, or to receive from */
    void *data;
    size_t size; /* under 2^31, and not in a bulk arena */
} Parcel;

typedef LIST(Parcel) ParcelList;

typedef struct Team {
    int rank, size;
    void (*sum)(struct Team *team, int64_t *values, size_t count);
    void (*max)(struct Team *team, int64_t *values, size_t count);
    void (*broadcast)(struct Team *team, void *data, size_t size, int root);
    /* Every rank's bytes, end to end in rank order. */
    Bytes (*gather)(struct Team *team, Bytes own, Arena *arena);
    /* Two ranks list their parcels in the same order. A team of one has no such function. */
    void (*exchange)(struct Team *team, ParcelList sends, ParcelList receives, Arena *scratch);
    PageSource *bulk_pages; /* NULL: the heap */
    Monitor *monitor;       /* NULL: no progress and no checkpoints; see step.h */
} Team;

/* A team of one process, without MPI. */
Team team_alone(void);

/* An arena for whatever grows with the samples. Past the job's memory it spills to disk, so read
 * it in long runs, and hand none of it to a system call (see base/paging.h). The caller frees it.
 * Not collective. */
static inline Arena team_bulk_arena(const Team *team) {
    return (Arena){.source = team->bulk_pages};
}

int64_t team_total(Team *team, int64_t own);

/* Flips a float's bits so that they order as the floats do. It is its own inverse. */
static inline int32_t ordered_bits(int32_t bits) {
    return bits < 0 ? bits ^ INT32_MAX : bits;
}

/* Replaces each value by the largest on any rank. */
void team_max_floats(Team *team, float *values, size_t count, Arena *arena);

/* True if every rank is `ok`. Otherwise all get the error of the lowest rank that is not. Call it
 * after anything that can fail on some ranks only. */
bool team_agree(Team *team, bool ok, Error *error);

/* Whether every rank has the same value. */
bool team_alike(Team *team, uint64_t value);

/* The hashes of all ranks, each once and in rising order, on every rank. */
Hashes team_union(Team *team, Hashes own, Arena *arena);

/* The `limit` items of lowest priority among all ranks, lowest first, on every rank: a bounded
 * sample that does not depend on the shares. Priorities are hashes, of a sample's id and a row. */
typedef struct {
    uint64_t priority;
    const void *item;
} Candidate;
void *team_sample(Team *team, const Candidate *candidates, size_t count, size_t item_size,
                  size_t limit, Arena *arena, size_t *chosen);

/* A sum of reals that is the same in any order. It holds 2^25 terms of up to 2^38 each, to 2^-38:
 * add one term a sample, worked out in floating point. Larger terms saturate. */
typedef struct {
    int64_t whole, fraction;
} Fixed;

static inline void fixed_add(Fixed *sum, double term) {
    double bounded = term > -0x1p38 ? (term < 0x1p38 ? term : 0x1p38 - 1) : -0x1p38 + 1;
    int64_t whole = (int64_t)bounded;
    sum->whole += whole;
    sum->fraction += (int64_t)((bounded - (double)whole) * 0x1p38);
}

static inline double fixed_value(Fixed sum) {
    return (double)sum.whole + (double)sum.fraction * 0x1p-38;
}

/* Adds one sample's terms to `terms`, which start at zero. Runs on many threads at once. */
typedef void SampleTerms(void *context, size_t sample, double *terms, Arena *scratch);

/* totals[i] = the sum of term i over the `count` samples of this rank and those of all others. */
bool team_sum_samples(Team *team, size_t count, SampleTerms *terms, void *context, double *totals,
                      size_t width, Error *error);
