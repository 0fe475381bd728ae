#include "regions/hull.h"

#include "base/numeric.h"
#include "base/simd.h"

typedef struct {
    int y, start, end;
} Span;

typedef LIST(Span) SpanList;

/* For each segment, the rows that it has pixels in, from its first to its last pixel there. */
static const SpanList *row_spans(const SegmentGraph *graph, Arena *arena) {
    SpanList *spans = NEW(arena, SpanList, graph->segment_count);
    for (int i = 0; i < graph->segment_count; i++) {
        const Segment *segment = &graph->segments[i];
        spans[i] = (SpanList){
            .items = NEW(arena, Span, MIN(segment->bottom - segment->top, segment->area))};
    }
    LabelMap map = graph->map;
    for (int y = 0; y < map.height; y++) {
        const int32_t *row = map.ids + (size_t)y * map.width;
        for (int x = 0, end = 0; x < map.width; x = end) {
            end = label_run_end(row, x, map.width);
            if (row[x] == NO_SEGMENT)
                continue;
            SpanList *list = &spans[row[x]];
            if (list->count && list->items[list->count - 1].y == y)
                list->items[list->count - 1].end = end;
            else
                list->items[list->count++] = (Span){y, x, end};
        }
    }
    return spans;
}

/* Adds a corner to a clockwise chain, of which the first `kept` stay. Returns the new count. */
static int extend_chain(Corner *chain, int count, int kept, Corner corner) {
    for (; count > kept; count--) {
        Corner from = chain[count - 2], via = chain[count - 1];
        if ((int64_t)(via.x - from.x) * (corner.y - via.y) >
            (int64_t)(via.y - from.y) * (corner.x - via.x))
            break;
    }
    chain[count] = corner;
    return count + 1;
}

/* Down the right side, then up the left. Where two rows meet, only the outer corner can count. */
static int hull_corners(SpanList spans, Corner *chain) {
    int count = 0, rows = (int)spans.count;
    for (int i = 0; i < rows; i++) {
        Span span = spans.items[i];
        if (!i || chain[count - 1].y < span.y || chain[count - 1].x < span.end)
            count = extend_chain(chain, count, 1, (Corner){span.end, span.y});
        count = extend_chain(chain, count, 1, (Corner){span.end, span.y + 1});
    }
    for (int i = rows - 1, kept = count + 1; i >= 0; i--) {
        Span span = spans.items[i];
        if (i == rows - 1 || chain[count - 1].y > span.y + 1 || chain[count - 1].x > span.start)
            count = extend_chain(chain, count, kept, (Corner){span.start, span.y + 1});
        count = extend_chain(chain, count, kept, (Corner){span.start, span.y});
    }
    return count;
}

/* The edges are repeated up to a whole number of LANES. */
static Hull hull_of_corners(const Corner *corners, int count, Arena *arena) {
    int padded = (int)round_up(count, LANES);
    float *normal_x = NEW(arena, float, 3 * (size_t)padded), *normal_y = normal_x + padded;
    float *offset = normal_y + padded;
    Hull hull = {padded, normal_x, normal_y, offset, 0, 0};
    int64_t twice_area = 0;
    for (int i = 0; i < padded; i++) {
        Corner from = corners[i % count], to = corners[(i + 1) % count];
        float length = (float)sqrt(square(to.x - from.x) + square(to.y - from.y));
        normal_x[i] = (float)(to.y - from.y) / length;
        normal_y[i] = (float)(from.x - to.x) / length;
        offset[i] = normal_x[i] * (float)from.x + normal_y[i] * (float)from.y;
        if (i < count) {
            hull.perimeter += length;
            twice_area += (int64_t)from.x * to.y - (int64_t)to.x * from.y;
        }
    }
    hull.area = (float)twice_area / 2;
    return hull;
}

const Hull *segment_hulls(const SegmentGraph *graph, Arena *arena) {
    const SpanList *spans = row_spans(graph, arena);
    Hull *hulls = NEW(arena, Hull, graph->segment_count);
    Corner *chain = NEW(arena, Corner, 4 * (size_t)graph->map.height);
    for (int i = 0; i < graph->segment_count; i++)
        hulls[i] = hull_of_corners(chain, hull_corners(spans[i], chain), arena);
    return hulls;
}

KERNEL static float least_depth(const Hull *hull, float x, float y) {
    float least[LANES];
    for (int lane = 0; lane < LANES; lane++)
        least[lane] = INFINITY;
    for (int i = 0; i < hull->edge_count; i += LANES)
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) {
            float depth = hull->offset[i + lane] - hull->normal_x[i + lane] * x -
                          hull->normal_y[i + lane] * y;
            least[lane] = MIN(least[lane], depth);
        }
    for (int width = LANES / 2; width > 0; width /= 2)
        for (int lane = 0; lane < width; lane++)
            least[lane] = MIN(least[lane], least[lane + width]);
    return least[0];
}

float hull_depth(const Hull *hull, float x, float y) {
    return least_depth(hull, x, y);
}
