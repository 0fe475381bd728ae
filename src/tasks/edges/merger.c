#include "tasks/edges/merger.h"

#include "base/numeric.h"
#include "regions/sets.h"

/* A round merges across the arcs under its level. The last only judges. */
static const float ROUND_LEVELS[MERGER_ROUNDS - 1] = {0.15F, 0.35F};
static const float LEAST_CONTOUR = 0.015F;
enum { MOST_FRAGMENTS = 900 };

static const char *round_name(int round, Arena *arena) {
    return arena_printf(arena, "round%d", round + 1);
}

void merger_save(const Merger *merger, Section section) {
    for (int i = 0; i < MERGER_ROUNDS; i++)
        forest_save(merger->forests[i], section_add(section, round_name(i, section.set->arena)));
}

bool merger_load(Section section, const CueSet *cues, Arena *arena, Merger *merger, Error *error) {
    Section part;
    merger->cues = cues;
    for (int i = 0; i < MERGER_ROUNDS; i++)
        if (!section_find(section, round_name(i, arena), &part, error) ||
            !forest_load(part, cues->dims, arena, &merger->forests[i], error))
            return false;
    return true;
}

Fragments fragments_find(Contours contours, Image photo, Arena *arena) {
    Regions regions = oversegment(contours.on_boundary, LEAST_CONTOUR, MOST_FRAGMENTS, arena);
    Outlines outlines = region_outlines(regions.map, arena);
    Mosaic mosaic = mosaic_new(regions, &outlines, &contours, image_lab(photo, arena), arena);
    return (Fragments){regions, outlines, mosaic};
}

static float *classify_arcs(const Merger *merger, int round, Mosaic mosaic, Arena *arena) {
    float *beliefs = NEW(arena, float, mosaic.arc_count);
    const float *rows = merger->cues->describe(mosaic, merger->cues->dims, arena);
    forest_predict(merger->forests[round], rows, mosaic.arc_count, beliefs, arena);
    for (int i = 0; i < mosaic.arc_count; i++)
        beliefs[i] = (float)logistic(beliefs[i]);
    return beliefs;
}

static void merge_under(Merging *merging, Mosaic first, const float *beliefs, float level,
                        Arena *arena) {
    Mosaic mosaic = merging->mosaic;
    Dendrogram dendrogram = merge_regions(mosaic_adjacency(mosaic, beliefs, arena), 1, arena);
    int count;
    const int32_t *groups = dendrogram_cut(dendrogram, level, mosaic.tile_count, arena, &count);
    int32_t *places = NEW(arena, int32_t, mosaic.arc_count);
    merging->mosaic = mosaic_grouped(mosaic, groups, count, places, arena);
    for (int i = 0; i < first.tile_count; i++)
        merging->tile_places[i] = groups[merging->tile_places[i]];
    for (int i = 0; i < first.arc_count; i++)
        if (merging->arc_places[i] >= 0)
            merging->arc_places[i] = places[merging->arc_places[i]];
}

Merging merger_run(const Merger *merger, Mosaic first, int rounds, Arena *arena) {
    Merging merging = {first, sets_new(first.tile_count, arena), sets_new(first.arc_count, arena),
                       NULL, NEW_ZERO(arena, float, first.arc_count)};
    for (int round = 0; round < rounds; round++) {
        const float *beliefs = classify_arcs(merger, round, merging.mosaic, arena);
        if (round == 0)
            merging.first_beliefs = beliefs;
        for (int i = 0; i < first.arc_count; i++)
            if (merging.arc_places[i] >= 0)
                merging.beliefs[i] = beliefs[merging.arc_places[i]];
        if (round + 1 < MERGER_ROUNDS)
            merge_under(&merging, first, beliefs, ROUND_LEVELS[round], arena);
    }
    return merging;
}

Hierarchy merging_hierarchy(Fragments fragments, Merging merging, Arena *arena) {
    Mosaic mosaic = fragments.mosaic;
    Hierarchy hierarchy =
        hierarchy_new(fragments.regions, fragments.outlines, merging.beliefs, arena);
    /* The last round judges a long arc; the first and the network, which stretch of it is sure. */
    float *beliefs = NEW(arena, float, mosaic.arc_count);
    for (int i = 0; i < mosaic.arc_count; i++) {
        const float *sums = mosaic.arcs[i].sums;
        float judged = sqrtf(merging.first_beliefs[i] * merging.beliefs[i]);
        beliefs[i] = sqrtf(judged * sums[ARC_NEAR_BOUNDARY] / sums[ARC_LENGTH]);
    }
    hierarchy.beliefs = beliefs;
    return hierarchy;
}

Hierarchy merger_hierarchy(const Merger *merger, Fragments fragments, Arena *arena) {
    return merging_hierarchy(fragments, merger_run(merger, fragments.mosaic, MERGER_ROUNDS, arena),
                             arena);
}
