#include "regions/covering.h"

#include "base/numeric.h"
#include "regions/pairs.h"

/* The pixels of each pair of a true and a guessed id. */
typedef struct {
    PairTable table;
    LIST(double) pixels;
} Overlaps;

static Overlaps count_overlaps(LabelMap truth, LabelMap guess, Arena *arena) {
    Overlaps overlaps = {.table = {.arena = arena}};
    for (size_t start = 0, end = 0; start < PIXELS(truth); start = end) {
        IdPair pair = {truth.ids[start], guess.ids[start]};
        while (end < PIXELS(truth) && truth.ids[end] == pair.first && guess.ids[end] == pair.second)
            end++;
        size_t index = pair_add(&overlaps.table, pair);
        if (index == overlaps.pixels.count)
            PUSH(arena, overlaps.pixels, 0);
        overlaps.pixels.items[index] += (double)(end - start);
    }
    return overlaps;
}

double segment_covering(LabelMap truth, int32_t void_id, LabelMap guess, Arena *scratch) {
    ArenaMark mark = arena_mark(scratch);
    Overlaps overlaps = count_overlaps(truth, guess, scratch);
    size_t count = overlaps.pixels.count;
    PairTable segments = {.arena = scratch}; /* true ones as (0, id), guessed ones as (1, id) */
    double *areas = NEW_ZERO(scratch, double, 2 * count);
    double *best = NEW_ZERO(scratch, double, 2 * count);
    IdPair *sides = NEW(scratch, IdPair, count);
    for (size_t i = 0; i < count; i++) {
        IdPair ids = overlaps.table.pairs.items[i];
        sides[i].first = pair_add(&segments, (IdPair){0, ids.first});
        sides[i].second = pair_add(&segments, (IdPair){1, ids.second});
        if (ids.first == void_id)
            overlaps.pixels.items[i] = 0;
        areas[sides[i].first] += overlaps.pixels.items[i];
        areas[sides[i].second] += overlaps.pixels.items[i];
    }
    double judged = 0, covered = 0;
    for (size_t i = 0; i < count; i++) {
        double both = overlaps.pixels.items[i];
        double either = areas[sides[i].first] + areas[sides[i].second] - both;
        best[sides[i].first] = fmax(best[sides[i].first], both / fmax(either, 1));
        judged += both;
    }
    for (size_t i = 0; i < segments.pairs.count; i++)
        covered += areas[i] * best[i];
    arena_rewind(scratch, mark);
    return judged > 0 ? covered / judged : NAN;
}

Majority *region_majorities(LabelMap truth, LabelMap regions, int count, Arena *arena) {
    Majority *majorities = NEW_ZERO(arena, Majority, count);
    Overlaps overlaps = count_overlaps(truth, regions, arena);
    for (size_t i = 0; i < overlaps.pixels.count; i++) {
        IdPair ids = overlaps.table.pairs.items[i];
        if (overlaps.pixels.items[i] > majorities[ids.second].pixels)
            majorities[ids.second] = (Majority){ids.first, (float)overlaps.pixels.items[i]};
    }
    return majorities;
}
