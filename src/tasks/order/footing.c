#include "tasks/order/footing.h"

#include "base/numeric.h"
#include "image/resize.h"

static int find_ground(const SegmentGraph *graph) {
    int ground = 0;
    double most = 0;
    for (int i = 0; i < graph->segment_count; i++) {
        const Segment *segment = &graph->segments[i];
        double weight = segment->area * square(segment->centre_y) * square(segment->bottom);
        ground = weight > most ? i : ground;
        most = MAX(most, weight);
    }
    return ground;
}

const Footing *segment_footings(const SegmentGraph *graph, Arena *arena) {
    Size size = size_within(graph->map.width, graph->map.height, (size_t)160 * 120);
    LabelMap map = label_map_resize(graph->map, size.width, size.height, arena);
    Footing *footings = NEW_ZERO(arena, Footing, graph->segment_count);
    int *counts = NEW_ZERO(arena, int, graph->segment_count), ground = find_ground(graph);
    for (int x = 0; x < map.width; x++) {
        Footing now = {.base = 1, .foot = 1};
        for (int y = map.height - 1, under = NO_SEGMENT; y >= 0; y--) {
            int segment = map.ids[(size_t)y * map.width + x];
            float row = ((float)y + 0.5F) / (float)map.height;
            if (segment == ground)
                now = (Footing){.base = row, .foot = row};
            else if (segment != under && segment != NO_SEGMENT)
                now = (Footing){.base = row, .foot = now.foot, .stacked = now.stacked + 1};
            under = segment;
            if (segment == NO_SEGMENT)
                continue;
            counts[segment]++;
            footings[segment].base += now.base;
            footings[segment].foot += now.foot;
            footings[segment].stacked += now.stacked;
        }
    }
    for (int i = 0; i < graph->segment_count; i++) {
        Footing sum = footings[i];
        float count = (float)counts[i],
              bottom = (float)graph->segments[i].bottom / (float)graph->map.height;
        footings[i] = counts[i] ? (Footing){sum.base / count, sum.foot / count, sum.stacked / count,
                                            i == ground}
                                : (Footing){bottom, bottom, 1, i == ground};
    }
    return footings;
}
