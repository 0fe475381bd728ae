#include "tasks/edges/hierarchy.h"

#include "base/numeric.h"
#include "regions/lines.h"

#include <string.h>

/* Of the image. Smaller regions merge early, which also bounds the segments of pure noise. */
static const float SMALL_SHARE = 0.002F;
/* How far a `detail` of 1 moves the threshold, in log odds. */
static const double DETAIL_REACH = 2.5;
enum { THINNING_ROUNDS = 3 };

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

/* The two old pixels between whose centres a new one lies, and the share of the second. */
typedef struct {
    int first, second;
    float share;
} Span;

static Span span_at(int place, int old_size, int new_size) {
    double centre = fmax((place + 0.5) * old_size / new_size - 0.5, 0);
    return (Span){(int)centre, MIN((int)centre + 1, old_size - 1), (float)(centre - (int)centre)};
}

/* The id with the most bilinear weight among four pixels. */
static int32_t elect(const int32_t ids[4], float across, float down) {
    float weights[4] = {(1 - across) * (1 - down), across * (1 - down), (1 - across) * down,
                        across * down};
    float most = 0;
    int32_t winner = ids[0];
    for (int i = 0; i < 4; i++) {
        float votes = 0;
        for (int k = 0; k < 4; k++)
            votes += ids[k] == ids[i] ? weights[k] : 0;
        winner = votes > most ? ids[i] : winner;
        most = MAX(most, votes);
    }
    return winner;
}

LabelMap edge_segments_enlarge(LabelMap segments, int width, int height, Arena *arena) {
    /* Up to twice the size, the nearest pixel always wins the vote. */
    if (width <= 2 * segments.width && height <= 2 * segments.height)
        return label_map_resize(segments, width, height, arena);
    LabelMap large = label_map_new(arena, width, height);
    Span *columns = NEW(arena, Span, width);
    for (int x = 0; x < width; x++)
        columns[x] = span_at(x, segments.width, width);
#pragma omp parallel for
    for (int y = 0; y < height; y++) {
        Span rows = span_at(y, segments.height, height);
        const int32_t *upper = segments.ids + (size_t)rows.first * segments.width;
        const int32_t *lower = segments.ids + (size_t)rows.second * segments.width;
        for (int x = 0; x < width; x++) {
            Span span = columns[x];
            int32_t ids[4] = {upper[span.first], upper[span.second], lower[span.first],
                              lower[span.second]};
            bool alike = ids[0] == ids[1] && ids[0] == ids[2] && ids[0] == ids[3];
            large.ids[(size_t)y * width + x] = alike ? ids[0] : elect(ids, span.share, rows.share);
        }
    }
    return large;
}

static float belief_between(const Hierarchy *hierarchy, int32_t one, int32_t other) {
    int border =
        one == other ? -1 : pair_find(&hierarchy->outlines.borders, pair_sorted(one, other));
    return border < 0 ? 0 : hierarchy->beliefs[border];
}

BytePlane hierarchy_lines(const Hierarchy *hierarchy, int width, int height, Arena *arena) {
    BytePlane lines = byte_plane_new(arena, width, height);
    ArenaMark mark = arena_mark(arena);
    LabelMap map = edge_segments_enlarge(hierarchy->regions.map, width, height, arena);
#pragma omp parallel for
    for (int y = 0; y < height; y++) {
        const int32_t *row = map.ids + (size_t)y * width,
                      *below = y + 1 < height ? row + width : row;
        uint8_t *out = lines.values + (size_t)y * width;
        memset(out, 0, width);
        for (int x = 0; x < width; x++) {
            int32_t right = row[x + (x + 1 < width)];
            if (row[x] != right || row[x] != below[x])
                out[x] = (uint8_t)lrintf(255 * fmaxf(belief_between(hierarchy, row[x], right),
                                                     belief_between(hierarchy, row[x], below[x])));
        }
    }
    arena_rewind(arena, mark);
    thin_lines(lines, THINNING_ROUNDS, arena);
    return lines;
}
