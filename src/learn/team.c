#include "learn/team.h"

#include "base/buffer.h"
#include "base/numeric.h"
#include "base/parallel.h"
#include "learn/step.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

static void keep_values(Team *team, int64_t *values, size_t count) {
    (void)team, (void)values, (void)count;
}

static void keep_data(Team *team, void *data, size_t size, int root) {
    (void)team, (void)data, (void)size, (void)root;
}

static Bytes gather_own(Team *team, Bytes own, Arena *arena) {
    (void)team;
    return (Bytes){arena_copy(arena, own.data, own.size, 1), own.size};
}

Team team_alone(void) {
    return (Team){.size = 1,
                  .sum = keep_values,
                  .max = keep_values,
                  .broadcast = keep_data,
                  .gather = gather_own};
}

int64_t team_total(Team *team, int64_t own) {
    team->sum(team, &own, 1);
    return own;
}

void team_max_floats(Team *team, float *values, size_t count, Arena *arena) {
    int64_t *keys = NEW(arena, int64_t, count);
    for (size_t i = 0; i < count; i++) {
        int32_t bits;
        memcpy(&bits, &(float){values[i] + 0.0F}, sizeof bits); /* not -0 */
        keys[i] = ordered_bits(bits);
    }
    team->max(team, keys, count);
    for (size_t i = 0; i < count; i++)
        memcpy(&values[i], &(int32_t){ordered_bits((int32_t)keys[i])}, sizeof(float));
}

bool team_agree(Team *team, bool ok, Error *error) {
    int64_t ranks_from_end = ok ? 0 : team->size - team->rank;
    team->max(team, &ranks_from_end, 1);
    if (ranks_from_end)
        team->broadcast(team, error, sizeof *error, team->size - (int)ranks_from_end);
    return ok && !ranks_from_end;
}

bool team_alike(Team *team, uint64_t value) {
    int64_t extremes[] = {(int64_t)value, (int64_t)~value};
    team->max(team, extremes, COUNT_OF(extremes));
    return extremes[0] == ~extremes[1];
}

/* Every rank does this for every sample of the job, so it must be quick. Hashes are evenly spread:
 * dealt into buckets by their first bits, each is a step or two from its place. */
Hashes team_union(Team *team, Hashes own, Arena *arena) {
    Bytes gathered = team->gather(team, (Bytes){own.items, own.count * sizeof *own.items}, arena);
    const uint64_t *all = gathered.data;
    size_t count = gathered.size / sizeof *all, distinct = 0;
    int shift = __builtin_clzll(count | 2) + 1;
    size_t buckets = (UINT64_MAX >> shift) + 1, *starts = NEW_ZERO(arena, size_t, buckets + 1);
    for (size_t i = 0; i < count; i++)
        starts[(all[i] >> shift) + 1]++;
    for (size_t bucket = 1; bucket < buckets; bucket++)
        starts[bucket] += starts[bucket - 1];
    uint64_t *sorted = NEW(arena, uint64_t, count);
    for (size_t i = 0; i < count; i++)
        sorted[starts[all[i] >> shift]++] = all[i];
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = sorted[i];
        size_t place = distinct;
        while (place && sorted[place - 1] > hash)
            place--;
        if (place && sorted[place - 1] == hash)
            continue;
        memmove(sorted + place + 1, sorted + place, (distinct++ - place) * sizeof *sorted);
        sorted[place] = hash;
    }
    return (Hashes){.items = sorted, .count = distinct, .capacity = count};
}

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

/* A priority that at least `limit` candidates do not exceed, and few more: a radix selection, so
 * that what the ranks then exchange does not grow with their number. */
static uint64_t priority_cutoff(Team *team, const Candidate *candidates, size_t count,
                                size_t limit) {
    uint64_t low = 0;
    size_t below = 0;
    for (int shift = 64 - DIGIT_BITS;; shift -= DIGIT_BITS) {
        int64_t counts[DIGITS] = {0};
        for (size_t i = 0; i < count; i++) {
            uint64_t digit = (candidates[i].priority - low) >> shift;
            if (candidates[i].priority >= low && digit < DIGITS)
                counts[digit]++;
        }
        team->sum(team, counts, DIGITS);
        uint64_t digit = 0;
        while (digit < DIGITS - 1 && below + (size_t)counts[digit] < limit)
            below += (size_t)counts[digit++];
        low += digit << shift;
        if (!shift || below + (size_t)counts[digit] <= limit + limit / 4)
            return low + (((uint64_t)1 << shift) - 1);
    }
}

/* A chosen item travels as its priority followed by its bytes. */
static int by_priority_then_bytes(const void *left, const void *right, void *item_size) {
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    uint64_t first, second;
    memcpy(&first, a, sizeof first);
    memcpy(&second, b, sizeof second);
    return first != second ? COMPARE(first, second)
                           : memcmp(a + sizeof first, b + sizeof first, *(size_t *)item_size);
}

void *team_sample(Team *team, const Candidate *candidates, size_t count, size_t item_size,
                  size_t limit, Arena *arena, size_t *chosen) {
    *chosen = MIN((size_t)team_total(team, (int64_t)count), limit);
    char *items = arena_alloc(arena, *chosen, item_size);
    ArenaMark mark = arena_mark(arena);
    uint64_t cutoff = priority_cutoff(team, candidates, count, limit);
    Buffer own = {.arena = arena};
    for (size_t i = 0; i < count; i++) {
        if (candidates[i].priority <= cutoff) {
            buffer_append(&own, &candidates[i].priority, sizeof cutoff);
            buffer_append(&own, candidates[i].item, item_size);
        }
    }
    Bytes all = team->gather(team, buffer_bytes(&own), arena);
    size_t stride = sizeof cutoff + item_size, received = all.size / stride;
    const char **order = NEW(arena, const char *, received);
    for (size_t i = 0; i < received; i++)
        order[i] = (const char *)all.data + i * stride;
    qsort_r(order, received, sizeof *order, by_priority_then_bytes, &item_size);
    for (size_t i = 0; i < MIN(*chosen, received); i++)
        memcpy(items + i * item_size, order[i] + sizeof cutoff, item_size);
    arena_rewind(arena, mark);
    return items;
}

typedef struct {
    SampleTerms *terms;
    void *context;
    size_t width, stride;
    Fixed *sums; /* a row for each thread */
} SampleSum;

static bool add_sample(void *context, size_t sample, Arena *scratch, Error *error) {
    (void)error;
    const SampleSum *sum = context;
    double *terms = NEW_ZERO(scratch, double, sum->width);
    sum->terms(sum->context, sample, terms, scratch);
    Fixed *own = sum->sums + sum->stride * (size_t)omp_get_thread_num();
    for (size_t i = 0; i < sum->width; i++)
        fixed_add(&own[i], terms[i]);
    return true;
}

bool team_sum_samples(Team *team, size_t count, SampleTerms *terms, void *context, double *totals,
                      size_t width, Error *error) {
    SCOPED Arena arena = {0};
    size_t threads = (size_t)omp_get_max_threads();
    /* One more cell counts the ranks that failed or want to stop, which saves a collective. */
    size_t stride = round_up(width + 1, ARENA_ALIGNMENT / sizeof(Fixed));
    Fixed *sums = NEW_ZERO(&arena, Fixed, threads * stride);
    bool ok =
        parallel_for(count, add_sample, &(SampleSum){terms, context, width, stride, sums}, error);
    for (size_t thread = 1; thread < threads; thread++) {
        for (size_t i = 0; i < width; i++) {
            sums[i].whole += sums[thread * stride + i].whole;
            sums[i].fraction += sums[thread * stride + i].fraction;
        }
    }
    Monitor *monitor = team->monitor && team->monitor->stop ? team->monitor : NULL;
    sums[width] = (Fixed){!ok, monitor && monitor->wants_stop(monitor)};
    team->sum(team, (int64_t *)sums, 2 * (width + 1));
    for (size_t i = 0; i < width; i++)
        totals[i] = fixed_value(sums[i]);
    if (sums[width].whole)
        ok = team_agree(team, ok, error);
    else if (monitor && sums[width].fraction)
        ok = monitor->stop(monitor, error);
    return ok;
}
