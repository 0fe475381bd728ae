#include "tasks/order/answer.h"

#include "base/buffer.h"
#include "base/numeric.h"
#include "data/sample.h"
#include "tasks/order/layers.h"

#include <stdlib.h>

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

static bool read_id(const json_t *value, const char *name, int32_t *id, Error *error) {
    json_int_t number;
    if (!json_whole(value, &number) || number < 0 || number > INT32_MAX)
        return fail(error, "\"%s\" must be a segment's id", name);
    *id = (int32_t)number;
    return true;
}

typedef struct {
    double farness;
    int segment;
} Place;

static int nearest_first(const void *a, const void *b) {
    return COMPARE(((const Place *)a)->farness, ((const Place *)b)->farness);
}

static bool read_layers(const json_t *segments, Arena *arena, Ordering *ordering, Error *error) {
    const SegmentGraph *graph = &ordering->graph;
    Place *places = NEW(arena, Place, graph->segment_count);
    for (int i = 0; i < graph->segment_count; i++)
        places[i] = (Place){NAN, i};
    for (size_t i = 0; i < json_array_size(segments); i++) {
        const json_t *item = json_array_get(segments, i), *layer = json_object_get(item, "layer");
        int32_t id;
        if (!read_id(json_object_get(item, "id"), "id", &id, error))
            return fail_in(error, "segments[%zu]", i);
        if (!json_is_number(layer))
            return fail(error, "segments[%zu]: \"layer\" must be a number", i);
        int index = graph_find_segment(graph, id);
        if (index < 0)
            continue;
        if (!isnan(places[index].farness) && places[index].farness != json_number_value(layer))
            return fail(error, "gives segment %d two layers", id);
        places[index].farness = json_number_value(layer);
    }
    for (int i = 0; i < graph->segment_count; i++)
        if (isnan(places[i].farness))
            return fail(error, "gives segment %d no layer", graph->segments[i].id);
    qsort(places, graph->segment_count, sizeof *places, nearest_first);
    int *layers = NEW(arena, int, graph->segment_count);
    for (int i = 0; i < graph->segment_count; i++) {
        ordering->layer_count += !i || places[i].farness > places[i - 1].farness;
        layers[places[i].segment] = ordering->layer_count - 1;
    }
    ordering->layers = layers;
    return true;
}

/* [front, behind], or an object with those names and perhaps a confidence. */
static bool read_relation(const json_t *item, OrderedPair *pair, float *confidence, Error *error) {
    bool is_list = json_array_size(item) == 2;
    const json_t *given = json_object_get(item, "confidence");
    *confidence = json_is_number(given) ? (float)json_number_value(given) : NAN;
    if (!is_list && !json_is_object(item))
        return fail(error, "must be [front, behind], or an object with those names");
    if (given && !json_is_null(given) && !(*confidence >= 0 && *confidence <= 1))
        return fail(error, "the confidence is not from 0 to 1");
    return read_id(is_list ? json_array_get(item, 0) : json_object_get(item, "front"), "front",
                   &pair->front, error) &&
           read_id(is_list ? json_array_get(item, 1) : json_object_get(item, "behind"), "behind",
                   &pair->behind, error);
}

static bool read_relations(const json_t *relations, int32_t void_id, Arena *arena, Answer *answer,
                           Error *error) {
    const SegmentGraph *graph = &answer->ordering.graph;
    float *confidences = NEW(arena, float, graph->contact_count);
    float *votes = NEW_ZERO(arena, float, graph->contact_count);
    for (int i = 0; i < graph->contact_count; i++)
        confidences[i] = NAN;
    for (size_t i = 0; i < json_array_size(relations); i++) {
        OrderedPair pair;
        float confidence;
        if (!read_relation(json_array_get(relations, i), &pair, &confidence, error))
            return fail_in(error, "pair %zu", i + 1);
        int front = graph_find_segment(graph, pair.front),
            behind = graph_find_segment(graph, pair.behind);
        /* Pairs alone are not otherwise tied to the mask, and would score 0 under other ids. */
        bool front_is_strange = front < 0 && pair.front != void_id;
        if (!answer->ordering.layers &&
            (front_is_strange || (behind < 0 && pair.behind != void_id)))
            return fail(error, "pair %zu names segment %d, which is not in the mask", i + 1,
                        front_is_strange ? pair.front : pair.behind);
        int contact = front < 0 || behind < 0 ? -1 : graph_find_contact(graph, front, behind);
        if (contact >= 0) {
            confidences[contact] = confidence;
            votes[contact] += front < behind ? 1 : -1;
        }
    }
    answer->ordering.confidences = confidences;
    answer->votes = votes;
    return true;
}

bool answer_read(const json_t *json, SegmentGraph graph, int32_t void_id, Arena *arena,
                 Answer *answer, Error *error) {
    *answer = (Answer){.ordering.graph = graph};
    const json_t *segments = json_object_get(json, "segments"),
                 *relations = json_object_get(json, "relations");
    const json_t *automatic = json_object_get(json, "auto");
    if (!json_is_array(relations))
        relations = json_is_array(json) ? json : json_object_get(json, "order");
    if (automatic && !json_is_boolean(automatic))
        return fail(error, "\"auto\" must be true or false");
    bool has_layers =
        json_array_size(segments) || (json_is_array(segments) && !json_is_array(relations));
    if (!has_layers && !json_is_array(relations))
        return fail(error, "needs a list of \"segments\" with layers, or of \"relations\"");
    return (!has_layers || read_layers(segments, arena, &answer->ordering, error)) &&
           read_relations(relations, void_id, arena, answer, error);
}

bool answer_puts_in_front(const Answer *answer, int front, int behind) {
    const Ordering *ordering = &answer->ordering;
    if (ordering->layers)
        return ordering->layers[front] < ordering->layers[behind];
    float vote = answer->votes[graph_find_contact(&ordering->graph, front, behind)];
    return front < behind ? vote > 0 : vote < 0;
}

Ordering answer_layered(const Answer *answer, Arena *arena) {
    Ordering ordering = answer->ordering;
    if (!ordering.layers) {
        const double *places =
            sorter_run(sorter_new(&ordering.graph, arena), answer->votes, SORT_POLISH);
        ordering.layers = assign_layers(&ordering.graph, places, answer->votes, NULL, arena,
                                        &ordering.layer_count);
    }
    return ordering;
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
