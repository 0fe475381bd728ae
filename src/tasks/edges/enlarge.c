#include "tasks/edges/enlarge.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "image/bands.h"
#include "regions/graph.h"
#include "regions/lines.h"
#include "tasks/edges/hierarchy.h"

#include <string.h>

enum { THINNING_ROUNDS = 3 };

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

typedef struct {
    LabelMap small;
    int width, height;
    LabelMap nearest; /* the whole result, where no vote is needed; else zeroed */
    Span *columns;
    int *starts; /* for each old column and the end, the first new one that is not before it */
} Enlarger;

static Enlarger enlarger_new(LabelMap small, int width, int height, Arena *arena) {
    Enlarger enlarger = {small, width, height, .columns = NULL};
    /* Up to twice the size, the nearest pixel always wins the vote. */
    if (width <= 2 * small.width && height <= 2 * small.height) {
        enlarger.nearest = label_map_resize(small, width, height, arena);
        return enlarger;
    }
    enlarger.columns = NEW(arena, Span, width);
    enlarger.starts = NEW(arena, int, small.width + 1);
    for (int x = 0; x < width; x++)
        enlarger.columns[x] = span_at(x, small.width, width);
    for (int old = 0, x = 0; old <= small.width; enlarger.starts[old++] = x)
        while (x < width && enlarger.columns[x].first < old)
            x++;
    return enlarger;
}

/* Returns `room`, unless the row is already at hand. */
KERNEL static const int32_t *enlarged_row(const Enlarger *enlarger, int y, int32_t *room) {
    if (!enlarger->starts)
        return enlarger->nearest.ids + (size_t)y * enlarger->width;
    int count = enlarger->small.width;
    Span rows = span_at(y, enlarger->small.height, enlarger->height);
    const int32_t *upper = enlarger->small.ids + (size_t)rows.first * count;
    const int32_t *lower = enlarger->small.ids + (size_t)rows.second * count;
    for (int old = 0, x = 0; old < count; old++) {
        int32_t id = upper[old];
        int end = old;
        while (end < count && upper[end] == id && lower[end] == id)
            end++;
        old = MAX(old, end - 1);
        for (int alike = enlarger->starts[old]; x < alike; x++)
            room[x] = id;
        for (; x < enlarger->starts[old + 1]; x++) {
            Span span = enlarger->columns[x];
            room[x] =
                elect((int32_t[]){upper[old], upper[span.second], lower[old], lower[span.second]},
                      span.share, rows.share);
        }
    }
    return room;
}

LabelMap edge_segments_enlarge(LabelMap small, int width, int height, Arena *arena) {
    Enlarger enlarger = enlarger_new(small, width, height, arena);
    if (!enlarger.starts)
        return enlarger.nearest;
    LabelMap large = label_map_new(arena, width, height);
#pragma omp parallel for
    for (int y = 0; y < height; y++)
        enlarged_row(&enlarger, y, large.ids + (size_t)y * width);
    return large;
}

LabelMap query_segments(const Hierarchy *hierarchy, double detail, const Query *query, Arena *arena,
                        int *count) {
    SharedWork *shared = query->shared && query->shared->hierarchy == hierarchy
                             ? query->shared
                             : &(SharedWork){.arena = arena};
    LabelMap small = edge_segments(hierarchy, detail, arena, count);
    /* Segments nest, so as many are the same. */
    if (!shared->segments.ids || shared->segment_count != *count) {
        shared->segments = edge_segments_enlarge(small, query->width, query->height, arena);
        shared->segment_count = *count;
    }
    return shared->segments;
}

static float belief_between(const Hierarchy *hierarchy, int32_t one, int32_t other) {
    int border =
        one == other ? -1 : pair_find(&hierarchy->outlines.borders, pair_sorted(one, other));
    return border < 0 ? 0 : hierarchy->beliefs[border];
}

static void draw_row(const Hierarchy *hierarchy, const int32_t *row, const int32_t *below,
                     int width, uint8_t *line) {
    memset(line, 0, width);
    for (int x = 0; x < width; x++) {
        if (row[x] == below[x])
            x = MIN(label_run_end(row, x, width), label_run_end(below, x, width)) - 1;
        int32_t right = row[x + (x + 1 < width)];
        line[x] = (uint8_t)lrintf(255 * fmaxf(belief_between(hierarchy, row[x], right),
                                              belief_between(hierarchy, row[x], below[x])));
    }
}

BytePlane hierarchy_lines(const Hierarchy *hierarchy, int width, int height, Arena *arena) {
    BytePlane lines = byte_plane_new(arena, width, height);
    ArenaMark mark = arena_mark(arena);
    Enlarger enlarger = enlarger_new(hierarchy->regions.map, width, height, arena);
    Bands bands = bands_of(height, PIXELS(lines));
    int32_t *rooms = NEW(arena, int32_t, (size_t)bands.count * 2 * width);
#pragma omp parallel for if (bands.count > 1)
    for (int band = 0; band < bands.count; band++) {
        int32_t *room = rooms + (size_t)band * 2 * width;
        int y = band_start(bands, band);
        const int32_t *row = enlarged_row(&enlarger, y, room + (size_t)(y % 2) * width);
        for (; y < band_start(bands, band + 1); y++) {
            const int32_t *below = enlarged_row(&enlarger, MIN(y + 1, height - 1),
                                                room + (size_t)((y + 1) % 2) * width);
            draw_row(hierarchy, row, below, width, lines.values + (size_t)y * width);
            row = below;
        }
    }
    arena_rewind(arena, mark);
    thin_lines(lines, THINNING_ROUNDS, arena);
    return lines;
}
