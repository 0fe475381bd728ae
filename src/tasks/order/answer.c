#include "tasks/order/answer.h"

#include "base/buffer.h"
#include "base/numeric.h"
#include "data/sample.h"

static OrderedPair relation_ids(const Ordering *ordering, int contact) {
    int first = ordering->graph.contacts[contact].first;
    int second = ordering->graph.contacts[contact].second;
    int32_t first_id = ordering->graph.segments[first].id;
    int32_t second_id = ordering->graph.segments[second].id;
    return ordering->layers[first] < ordering->layers[second] ? (OrderedPair){first_id, second_id}
                                                              : (OrderedPair){second_id, first_id};
}

static void append(json_t *array, json_t *item) {
    if (json_array_append_new(array, item))
        out_of_memory();
}

static json_t *segment_json(const Ordering *ordering, int index) {
    json_t *segment = json_pack("{s:i, s:i}", "id", ordering->graph.segments[index].id, "layer",
                                ordering->layers[index]);
    double depth = ordering->depths ? ordering->depths[index] : NAN;
    if (!isnan(depth))
        json_object_set_new(segment, "depth",
                            isinf(depth) ? json_null() : json_real(round(depth * 1e4) / 1e4));
    return segment;
}

json_t *answer_json(const Ordering *ordering, MaskKind kind, Arena *arena) {
    const SegmentGraph *graph = &ordering->graph;
    json_t *segments = json_keep(arena, json_array()), *relations = json_keep(arena, json_array());
    for (int i = 0; i < graph->segment_count; i++)
        append(segments, segment_json(ordering, i));
    for (int i = 0; i < graph->contact_count; i++) {
        OrderedPair pair = relation_ids(ordering, i);
        append(relations, json_pack("{s:i, s:i, s:f}", "front", pair.front, "behind", pair.behind,
                                    "confidence", round(ordering->confidences[i] * 1e4) / 1e4));
    }
    return json_keep(arena, json_pack("{s:b, s:O, s:O}", "auto", kind == MASK_AUTOMATIC, "segments",
                                      segments, "relations", relations));
}

bool answer_is_automatic(const json_t *answer) {
    return json_is_true(json_object_get(answer, "auto"));
}

static bool read_layers(const json_t *segments, Arena *arena, Ordering *ordering, Error *error) {
    enum { MOST_LAYERS = 1 << 24 };
    const SegmentGraph *graph = &ordering->graph;
    int *layers = NEW(arena, int, graph->segment_count);
    for (int i = 0; i < graph->segment_count; i++)
        layers[i] = -1;
    for (size_t i = 0; i < json_array_size(segments); i++) {
        int id, layer;
        if (!json_fields(json_array_get(segments, i), error, "{s:i, s:i}", "id", &id, "layer",
                         &layer))
            return fail_in(error, "segments[%zu]", i);
        if (layer < 0 || layer >= MOST_LAYERS)
            return fail(error, "segment %d has the impossible layer %d", id, layer);
        int index = graph_find_segment(graph, id);
        if (index >= 0) {
            layers[index] = layer;
            ordering->layer_count = MAX(ordering->layer_count, layer + 1);
        }
    }
    for (int i = 0; i < graph->segment_count; i++)
        if (layers[i] < 0)
            return fail(error, "the prediction gives segment %d no layer", graph->segments[i].id);
    ordering->layers = layers;
    return true;
}

static bool read_confidences(const json_t *relations, Arena *arena, Ordering *ordering,
                             Error *error) {
    const SegmentGraph *graph = &ordering->graph;
    float *confidences = NEW(arena, float, graph->contact_count);
    for (int i = 0; i < graph->contact_count; i++)
        confidences[i] = NAN;
    for (size_t i = 0; i < json_array_size(relations); i++) {
        int front, behind;
        double confidence;
        if (!json_fields(json_array_get(relations, i), error, "{s:i, s:i, s:F}", "front", &front,
                         "behind", &behind, "confidence", &confidence))
            return fail_in(error, "relations[%zu]", i);
        if (confidence < 0 || confidence > 1)
            return fail(error, "relations[%zu]: the confidence is not from 0 to 1", i);
        int segment = graph_find_segment(graph, front);
        int contact = segment < 0
                          ? -1
                          : graph_find_contact(graph, segment, graph_find_segment(graph, behind));
        if (contact >= 0)
            confidences[contact] = (float)confidence;
    }
    ordering->confidences = confidences;
    return true;
}

bool answer_read(const json_t *answer, SegmentGraph graph, Arena *arena, Ordering *ordering,
                 Error *error) {
    *ordering = (Ordering){.graph = graph};
    const json_t *segments = json_object_get(answer, "segments");
    if (!json_is_array(segments) || !json_is_boolean(json_object_get(answer, "auto")))
        return fail(error, "the prediction needs \"auto\" and a list of \"segments\"");
    return read_layers(segments, arena, ordering, error) &&
           read_confidences(json_object_get(answer, "relations"), arena, ordering, error);
}

Bytes answer_dot(const Ordering *ordering, Arena *arena) {
    const SegmentGraph *graph = &ordering->graph;
    Buffer text = {.arena = arena};
    buffer_printf(&text, "digraph order {\n");
    for (int i = 0; i < graph->segment_count; i++)
        buffer_printf(&text, "  subgraph layer%d { rank=same; %d [label=\"%d\\nlayer %d\"] }\n",
                      ordering->layers[i], graph->segments[i].id, graph->segments[i].id,
                      ordering->layers[i]);
    for (int i = 0; i < graph->contact_count; i++) {
        OrderedPair pair = relation_ids(ordering, i);
        buffer_printf(&text, "  %d -> %d [label=\"%d%%\"];\n", pair.front, pair.behind,
                      (int)lroundf(100 * ordering->confidences[i]));
    }
    buffer_printf(&text, "}\n");
    return buffer_bytes(&text);
}
