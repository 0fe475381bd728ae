#include "tasks/order/truth.h"

#include "image/resize.h"
#include "tasks/median.h"
#include "tasks/order/view.h"

#include <math.h>

bool order_has_truth(const Sample *sample) {
    return sample_has(sample, PART_SEGMENTS) &&
           (sample->notes.has_order || sample_has(sample, PART_DEPTH));
}

bool segment_depths(const Sample *sample, const SegmentGraph *graph, double least_pixels,
                    Arena *arena, double **depths, Error *error) {
    double *sums = *depths = NEW_ZERO(arena, double, graph->segment_count);
    ArenaMark mark = arena_mark(arena);
    int *counts = NEW_ZERO(arena, int, graph->segment_count);
    LabelMap map = graph->map;
    Plane depth;
    if (!sample_depth(sample, arena, &depth, error))
        return false;
    depth = plane_resize_nearest(depth, map.width, map.height, arena);
    for (int y = 0; y < map.height; y++) {
        const int32_t *row = map.ids + (size_t)y * map.width;
        const float *metres = depth.values + (size_t)y * map.width;
        for (int x = 0, end = 0; x < map.width; x = end) {
            end = label_run_end(row, x, map.width);
            if (row[x] == NO_SEGMENT)
                continue;
            double sum = 0;
            int count = 0;
            for (int i = x; i < end; i++) {
                sum += metres[i];
                count += metres[i] > 0;
            }
            sums[row[x]] += sum;
            counts[row[x]] += count;
        }
    }
    for (int i = 0; i < graph->segment_count; i++)
        sums[i] = counts[i] > 0 && counts[i] >= least_pixels ? sums[i] / counts[i] : NAN;
    arena_rewind(arena, mark);
    return true;
}

PairList pairs_by_depth(const SegmentGraph *graph, const double *depths, Arena *arena) {
    PairList pairs = {0};
    for (int i = 0; i < graph->contact_count; i++) {
        Contact contact = graph->contacts[i];
        if (contact.length < LEAST_CONTACT)
            continue;
        if (depths[contact.first] < depths[contact.second])
            PUSH(arena, pairs, (OrderedPair){contact.first, contact.second});
        else if (depths[contact.first] > depths[contact.second])
            PUSH(arena, pairs, (OrderedPair){contact.second, contact.first});
    }
    return pairs;
}

PairList pairs_by_list(const Sample *sample, const SegmentGraph *graph, int least_contact,
                       Arena *arena) {
    PairList pairs = {0};
    for (size_t i = 0; i < sample->notes.order_count; i++) {
        OrderedPair pair = {graph_find_segment(graph, sample->notes.order[i].front),
                            graph_find_segment(graph, sample->notes.order[i].behind)};
        int contact = pair.front < 0 ? -1 : graph_find_contact(graph, pair.front, pair.behind);
        if (contact >= 0 && graph->contacts[contact].length >= least_contact)
            PUSH(arena, pairs, pair);
    }
    return pairs;
}

bool true_pairs(const Sample *sample, const SegmentGraph *graph, Arena *arena, PairList *pairs,
                Error *error) {
    if (sample->notes.has_order) {
        *pairs = pairs_by_list(sample, graph, LEAST_CONTACT, arena);
        return true;
    }
    double *depths;
    if (!segment_depths(sample, graph, 1, arena, &depths, error))
        return false;
    *pairs = pairs_by_depth(graph, depths, arena);
    return true;
}

float *pair_votes(const SegmentGraph *graph, PairList pairs, Arena *arena) {
    float *votes = NEW_ZERO(arena, float, graph->contact_count);
    for (size_t i = 0; i < pairs.count; i++) {
        OrderedPair pair = pairs.items[i];
        votes[graph_find_contact(graph, pair.front, pair.behind)] +=
            pair.front < pair.behind ? 1 : -1;
    }
    return votes;
}

const double *segment_medians(const SegmentGraph *graph, Plane plane, Arena *arena) {
    float *values = NEW(arena, float, PIXELS(plane));
    int *ends = NEW(arena, int, graph->segment_count);
    for (int i = 0, start = 0; i < graph->segment_count; start += graph->segments[i++].area)
        ends[i] = start;
    for (size_t i = 0; i < PIXELS(plane); i++)
        if (graph->map.ids[i] != NO_SEGMENT)
            values[ends[graph->map.ids[i]]++] = plane.values[i];
    double *medians = NEW(arena, double, graph->segment_count);
    for (int i = 0; i < graph->segment_count; i++) {
        int area = graph->segments[i].area;
        medians[i] = median_of(values + ends[i] - area, area, arena);
    }
    return medians;
}

bool order_agreement(const Sample *sample, Plane farness, Arena *arena, size_t *right,
                     size_t *pairs, Error *error) {
    LabelMap mask;
    if (!sample_segments(sample, arena, &mask, error))
        return false;
    SegmentGraph graph = mask_graph(mask, sample->notes.void_id, arena);
    PairList truth;
    if (!true_pairs(sample, &graph, arena, &truth, error))
        return false;
    const double *medians = segment_medians(&graph, farness, arena);
    *pairs = truth.count;
    *right = 0;
    for (size_t i = 0; i < truth.count; i++)
        *right += medians[truth.items[i].front] < medians[truth.items[i].behind];
    return true;
}
