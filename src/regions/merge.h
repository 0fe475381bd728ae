/* Greedy merging of neighbouring regions by average linkage: the two whose common border has the
 * lowest mean value go first. The levels at which they merge form an ultrametric contour map
 * (Arbelaez, 2006), so one run gives nested segmentations at every level. */
#pragma once

#include "image/image.h"
#include "regions/pairs.h"

typedef struct {
    IdPair regions;
    float length, value;
} Border;

typedef struct {
    int region_count, border_count;
    const float *areas;
    const Border *borders; /* at most one for two regions */
} Adjacency;

typedef struct {
    IdPair regions; /* one original region from each side */
    float level;    /* never falls from one merge to the next */
} Merge;

typedef struct {
    int region_count, merge_count;
    const Merge *merges;
} Dendrogram;

/* A border counts for less, by the square of the shortfall, while either region is smaller than
 * `least_area`. So with values up to 1, no region under least_area * sqrt(level) outlives a level.
 * The arena owns the result. */
Dendrogram merge_regions(Adjacency adjacency, float least_area, Arena *arena);

/* Each region's group, from 0 to *count - 1, after the merges at or under `level`, and as many more
 * as leave at most `most` groups. */
int32_t *dendrogram_cut(Dendrogram dendrogram, float level, int most, Arena *arena, int *count);

/* A new map that holds groups[id] for each id. */
LabelMap label_map_grouped(LabelMap map, const int32_t *groups, Arena *arena);
