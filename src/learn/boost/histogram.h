/* Summing one level's histograms over a rank's rows.
 *
 * A bin is one word, with the gradients in its upper half and the curvatures in its lower, so a
 * row takes a single addition. The rounding in gradients.h keeps both halves from overflowing. */
#pragma once

#include "learn/boost/gradients.h"

typedef struct {
    int64_t bins[TREE_BINS];
} Histogram;

static inline int32_t gradient_of(int64_t bin) {
    return (int32_t)(bin >> 32);
}

static inline int32_t curvature_of(int64_t bin) {
    return (int32_t)(bin & INT32_MAX);
}

typedef struct {
    Tree tree; /* grown down to `level` */
    int level;
    const int *features;
    int feature_count;
    int slot_count;
    int slots[1 << TREE_MOST_DEPTH]; /* for each code: its histograms' place, or -1 for none */
} LevelPlan;

typedef struct Counters Counters;
Counters *counters_new(int most_slots, int feature_count, Arena *arena);

/* Brings the tiles' rows down from the level above, and sets histograms[slot][feature]. */
void histograms_build(Counters *counters, const BinnedRows *binned, const Tile *tiles,
                      size_t tile_count, const LevelPlan *plan, Histogram *histograms);
