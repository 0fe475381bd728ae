#include "learn/boost/histogram.h"

#include "base/numeric.h"
#include "base/simd.h"

#include <omp.h>
#include <string.h>

typedef struct {
    uint32_t row, offset; /* of its slot's words */
    int64_t pair;
} Entry;

struct Counters {
    int threads;
    int64_t *
        *words; /* slots x features x TREE_BINS for each thread but the first, which needs none */
    Entry **entries;
};

Counters *counters_new(int most_slots, int feature_count, Arena *arena) {
    Counters *counters = NEW(arena, Counters, 1);
    counters->threads = omp_get_max_threads();
    counters->words = NEW(arena, int64_t *, counters->threads);
    counters->entries = NEW(arena, Entry *, counters->threads);
    size_t words = (size_t)most_slots * feature_count * TREE_BINS;
    for (int thread = 0; thread < counters->threads; thread++) {
        counters->words[thread] = NEW(arena, int64_t, thread ? words : 0);
        counters->entries[thread] = NEW(arena, Entry, TILE_MOST_ROWS);
    }
    return counters;
}

static size_t select_rows(const Tile *tile, const int32_t *offsets, Entry *entries) {
    size_t count = 0;
    const uint8_t *codes = tile->codes;
    for (const DrawnRow *drawn = tile->drawn, *end = drawn + tile->drawn_count; drawn < end;
         drawn++) {
        int32_t offset = offsets[codes[drawn->row]];
        entries[count] =
            (Entry){drawn->row, offset, drawn->gradient * (1LL << 32) + drawn->curvature};
        count += offset >= 0;
    }
    return count;
}

/* Several features at once share the entry's loads, and hide the wait when rows share a bin. */
static INLINE void count_features(BinSpan rows, const int *features, int width,
                                  const Entry *entries, size_t count, int64_t *words) {
    const uint8_t *bins[8];
    for (int i = 0; i < width; i++)
        bins[i] = (const uint8_t *)rows.columns[features[i]] + rows.first;
    for (const Entry *entry = entries; entry < entries + count; entry++) {
        size_t row = entry->row;
        int64_t pair = entry->pair, *slot = words + entry->offset;
        __asm__("" : "+r"(slot)); /* or the compiler adds the offset anew for each feature */
        for (int i = 0; i < width; i++)
            (slot + i * TREE_BINS)[bins[i][row]] += pair;
    }
}

__attribute__((noinline)) static void count_tile(BinSpan rows, const LevelPlan *plan,
                                                 const Entry *entries, size_t count,
                                                 int64_t *words) {
    int at = 0;
    for (; at + 8 <= plan->feature_count; at += 8)
        count_features(rows, plan->features + at, 8, entries, count, words + at * TREE_BINS);
    for (; at + 3 <= plan->feature_count; at += 3)
        count_features(rows, plan->features + at, 3, entries, count, words + at * TREE_BINS);
    for (; at < plan->feature_count; at++)
        count_features(rows, plan->features + at, 1, entries, count, words + at * TREE_BINS);
}

KERNEL static void add_words(const int64_t *restrict words, Histogram *restrict histogram) {
    for (int bin = 0; bin < TREE_BINS; bin++)
        histogram->bins[bin] += words[bin];
}

void histograms_build(Counters *counters, const BinnedRows *binned, const Tile *tiles,
                      size_t tile_count, const LevelPlan *plan, Histogram *histograms) {
    size_t total = (size_t)plan->slot_count * plan->feature_count;
    int32_t offsets[COUNT_OF(plan->slots)];
    for (size_t code = 0; code < COUNT_OF(offsets); code++)
        offsets[code] = plan->slots[code] * plan->feature_count * TREE_BINS;
#pragma omp parallel num_threads(counters->threads) if (tile_count > 1)
    {
        int own = omp_get_thread_num(), threads = omp_get_num_threads();
        int64_t *words = own ? counters->words[own] : (int64_t *)histograms;
        Entry *entries = counters->entries[own];
        memset(words, 0, total * sizeof *histograms);
#pragma omp for schedule(dynamic)
        for (size_t index = 0; index < tile_count; index++) {
            const Tile *tile = &tiles[index];
            BinSpan rows = binned_span(binned, tile->first, tile->count);
            if (plan->level)
                tree_descend(plan->tree, plan->level - 1, plan->level, rows, tile->codes);
            count_tile(rows, plan, entries, select_rows(tile, offsets, entries), words);
        }
#pragma omp for nowait
        for (size_t i = 0; i < total; i++)
            for (int thread = 1; thread < threads; thread++)
                add_words(counters->words[thread] + i * TREE_BINS, &histograms[i]);
    }
}
