#include "tasks/edges/hierarchy.h"

#include "base/numeric.h"

/* Of the image. Smaller regions merge early, which also bounds the segments of pure noise. */
static const float SMALL_SHARE = 0.002F;
/* How far a `detail` of 1 moves the threshold, in log odds. */
static const double DETAIL_REACH = 2.5;

Hierarchy hierarchy_new(Regions regions, Outlines outlines, const float *values, Arena *arena) {
    Adjacency adjacency = region_adjacency(regions, &outlines, values, arena);
    float least_area = SMALL_SHARE * (float)PIXELS(regions.map);
    return (Hierarchy){regions, outlines, values, merge_regions(adjacency, least_area, arena),
                       0.5F};
}

LabelMap hierarchy_segments(const Hierarchy *hierarchy, float level, Arena *arena, int *count) {
    const int32_t *groups =
        dendrogram_cut(hierarchy->dendrogram, level, hierarchy->regions.count, arena, count);
    return label_map_grouped(hierarchy->regions.map, groups, arena);
}

LabelMap edge_segments(const Hierarchy *hierarchy, double detail, Arena *arena, int *count) {
    double log_odds = log(hierarchy->threshold / (1.0 - hierarchy->threshold));
    return hierarchy_segments(hierarchy, (float)logistic(log_odds - DETAIL_REACH * detail), arena,
                              count);
}

Plane edge_belief(const Hierarchy *hierarchy, Arena *arena) {
    LabelMap map = hierarchy->regions.map;
    Plane belief = {map.width, map.height, NEW_ZERO(arena, float, PIXELS(map))};
    for (size_t i = 0; i < hierarchy->outlines.cracks.count; i++) {
        Crack crack = hierarchy->outlines.cracks.items[i];
        belief.values[crack.pixel] =
            MAX(belief.values[crack.pixel], hierarchy->beliefs[crack.border]);
    }
    return belief;
}
