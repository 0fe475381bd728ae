/* Summing one level's histograms over a rank's rows.
 *
 * A thread keeps a row's gradient and curvature in the halves of one 64-bit word, so that a bin
 * takes a single addition, and empties its words into the wide sums before a half can overflow.
 * The wide sums hold 2^48 rows. */
#pragma once

#include "learn/boost/gradients.h"

typedef struct {
    int64_t gradients[TREE_BINS], curvatures[TREE_BINS];
} Histogram;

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
