#include "tasks/order/framing.h"

#include "tasks/order/answer.h"
#include "tasks/order/view.h"

#include <math.h>

/* Layers that lost all their segments to transparency are closed up. Returns how many remain. */
static int close_up(int *layers, int count, int layer_count, Arena *arena) {
    int *before = NEW_ZERO(arena, int, layer_count + 1);
    for (int i = 0; i < count; i++)
        before[layers[i] + 1] = 1;
    for (int layer = 0; layer < layer_count; layer++)
        before[layer + 1] += before[layer];
    for (int i = 0; i < count; i++)
        layers[i] = before[layers[i]];
    return before[layer_count];
}

void order_frame(const Query *query, const Picture *picture, Arena *arena, Prediction *prediction) {
    (void)picture;
    const Ordering *inside = prediction->extra;
    Mask mask = prediction->segments.ids ? (Mask){prediction->segments, NO_VOID, MASK_AUTOMATIC}
                                         : (Mask){query->segments, query->void_id, MASK_GIVEN};
    SegmentGraph graph = view_new(query->photo, mask, arena)->graph;
    int *places = NEW(arena, int, graph.segment_count); /* in the graph of the picture */
    int *layers = NEW(arena, int, graph.segment_count);
    float *depths = inside->depths ? NEW(arena, float, graph.segment_count) : NULL;
    for (int i = 0; i < graph.segment_count; i++) {
        places[i] = graph_find_segment(&inside->graph, graph.segments[i].id);
        layers[i] = places[i] < 0 ? inside->layer_count : inside->layers[places[i]];
        if (depths)
            depths[i] = places[i] < 0 ? NAN : inside->depths[places[i]];
    }
    float *confidences = NEW(arena, float, graph.contact_count);
    for (int i = 0; i < graph.contact_count; i++) {
        int first = places[graph.contacts[i].first], second = places[graph.contacts[i].second];
        int contact = first < 0 ? -1 : graph_find_contact(&inside->graph, first, second);
        confidences[i] = contact < 0 ? 0.5F : inside->confidences[contact];
    }
    int layer_count = close_up(layers, graph.segment_count, inside->layer_count + 1, arena);
    Ordering ordering = {graph, layers, layer_count, confidences, depths};
    prediction->json = answer_json(&ordering, mask.kind, arena);
    prediction->extra = NEW_COPY(arena, Ordering, &ordering, 1);
}
