#include "tasks/order/task.h"

#include "base/numeric.h"
#include "image/draw.h"
#include "tasks/edges/enlarge.h"
#include "tasks/order/answer.h"
#include "tasks/order/framing.h"
#include "tasks/order/score.h"
#include "tasks/order/truth.h"
#include "tasks/order/view.h"

typedef struct {
    const Orderer *orderer;
    const EdgeDetector *detector; /* NULL: for given masks only */
    double detail;                /* added to the query's */
} Predictor;

static bool load(Section model, Arena *arena, const void **loaded, Error *error) {
    Predictor *predictor = NEW_ZERO(arena, Predictor, 1);
    *loaded = predictor;
    Section edges;
    return orderer_load(model, arena, &predictor->orderer, error) &&
           json_fields(model.json, error, "{s?F}", "detail", &predictor->detail) &&
           (!section_has(section_root(model), "edges") ||
            (section_find(section_root(model), "edges", &edges, error) &&
             edge_detector_load(edges, arena, &predictor->detector, error)));
}

Mask automatic_mask(const EdgeDetector *detector, double detail, const Query *query, Arena *arena) {
    return (Mask){query_segments(edge_detect_query(detector, query, arena), detail + query->detail,
                                 query, arena, &(int){0}),
                  NO_VOID, MASK_AUTOMATIC};
}

const Query *query_sharing(const Query *query, Arena *arena) {
    Query *copy = NEW_COPY(arena, Query, query, 1);
    if (!copy->shared)
        copy->shared = NEW_COPY(arena, SharedWork, &(SharedWork){.arena = arena}, 1);
    return copy;
}

static void give_answer(Ordering ordering, Mask mask, Arena *arena, Prediction *prediction) {
    *prediction = (Prediction){.json = answer_json(&ordering, mask.kind, arena),
                               .segments = mask.kind == MASK_AUTOMATIC ? mask.map : (LabelMap){0},
                               .extra = NEW_COPY(arena, Ordering, &ordering, 1)};
}

static bool find_mask(const Predictor *predictor, const Query *query, Arena *arena, Mask *mask,
                      Error *error) {
    if (query->segments.ids)
        *mask = (Mask){query->segments, query->void_id, MASK_GIVEN};
    else if (predictor->detector)
        *mask = automatic_mask(predictor->detector, predictor->detail, query, arena);
    else
        return fail(error, "this model holds no boundary detector, so it needs a mask: give one "
                           "with --segments, or train the model without --edges none");
    return true;
}

static bool predict(const void *loaded, const Query *given, Arena *arena, Prediction *prediction,
                    Error *error) {
    const Predictor *predictor = loaded;
    const Query *query = query_sharing(given, arena);
    Mask mask;
    if (!find_mask(predictor, query, arena, &mask, error))
        return false;
    give_answer(order_segments(predictor->orderer, query, mask, arena), mask, arena, prediction);
    return true;
}

static bool lower_is_nearer(const void *predictor, const Query *query, Arena *arena,
                            Prediction *prediction, Error *error) {
    *prediction = (Prediction){0};
    if (!query->segments.ids && !predictor)
        return true;
    Mask mask;
    if (!find_mask(predictor, query, arena, &mask, error))
        return false;
    SegmentGraph graph = mask_graph(mask.map, mask.void_id, arena);
    float *scores = NEW(arena, float, graph.contact_count);
    float *confidences = NEW(arena, float, graph.contact_count);
    for (int i = 0; i < graph.contact_count; i++) {
        scores[i] = graph.segments[graph.contacts[i].first].centre_y -
                    graph.segments[graph.contacts[i].second].centre_y;
        confidences[i] = 0.5F;
    }
    Ordering ordering = answer_layered(&(Answer){{.graph = graph}, scores}, arena);
    ordering.confidences = confidences;
    give_answer(ordering, mask, arena, prediction);
    return true;
}

/* Nearer is darker, and void is pale blue. */
static Image draw_layers(const Ordering *ordering, Arena *arena) {
    enum { NEAREST_GREY = 30, FARTHEST_GREY = 235 };
    static const Rgb VOID_COLOUR = {190, 215, 245}, OUTLINE = {225, 120, 40};
    LabelMap map = ordering->graph.map;
    Size size = size_within(map.width, map.height, PANEL_PIXELS);
    map = label_map_resize(map, size.width, size.height, arena);
    Image picture = image_filled(arena, size.width, size.height, VOID_COLOUR);
    uint8_t *greys = NEW(arena, uint8_t, ordering->graph.segment_count);
    for (int i = 0; i < ordering->graph.segment_count; i++) {
        double farness =
            ordering->layer_count > 1 ? ordering->layers[i] / (ordering->layer_count - 1.0) : 0.5;
        greys[i] = (uint8_t)(NEAREST_GREY + farness * (FARTHEST_GREY - NEAREST_GREY));
    }
    for (size_t i = 0; i < PIXELS(map); i++)
        if (map.ids[i] != NO_SEGMENT)
            memset(picture.rgb + 3 * i, greys[map.ids[i]], 3);
    draw_outlines(picture, map, OUTLINE);
    return picture;
}

static bool encode_preview(const Query *query, const Prediction *prediction, Arena *arena,
                           Bytes *file, Error *error) {
    (void)error;
    Image layers = draw_layers(prediction->extra, arena);
    Image photo = image_resize(query->photo, layers.width, layers.height, arena);
    *file = png_from_image(image_beside(photo, layers, arena), arena);
    return true;
}

static bool encode_dot(const Query *query, const Prediction *prediction, Arena *arena, Bytes *file,
                       Error *error) {
    (void)query, (void)error;
    *file = answer_dot(prediction->extra, arena);
    return true;
}

static bool illustrate(const Sample *sample, const Query *query, const Prediction *prediction,
                       Arena *arena, Image *truth, Image *guess, Error *error) {
    (void)query;
    LabelMap mask;
    if (!sample_segments(sample, arena, &mask, error))
        return false;
    SegmentGraph graph = mask_graph(mask, sample->notes.void_id, arena);
    PairList pairs;
    if (!true_pairs(sample, &graph, arena, &pairs, error))
        return false;
    Answer answer = {{.graph = graph}, pair_votes(&graph, pairs, arena)};
    Ordering ordering = answer_layered(&answer, arena);
    *truth = draw_layers(&ordering, arena);
    if (answer_is_automatic(prediction->json))
        graph = segment_graph(prediction->segments, NO_VOID, arena);
    if (!answer_read(prediction->json, graph, sample->notes.void_id, arena, &answer, error))
        return false;
    ordering = answer_layered(&answer, arena);
    *guess = draw_layers(&ordering, arena);
    return true;
}

static bool has_truth(const void *predictor, const Sample *sample, const ScoreSettings *settings) {
    (void)predictor, (void)settings;
    return order_has_truth(sample);
}

static bool has_own_segments(const Prediction *prediction) {
    return answer_is_automatic(prediction->json);
}

static const Output OUTPUTS[] = {
    {"json", "json", OUTPUT_BY_DEFAULT, encode_json, decode_json, NULL},
    {"seg", "seg.png", OUTPUT_ALWAYS, encode_segments, decode_segments, has_own_segments},
    {"preview", "preview.png", OUTPUT_BY_DEFAULT, encode_preview, NULL, NULL},
    {"dot", "dot", OUTPUT_ON_REQUEST, encode_dot, NULL, NULL},
    {0},
};

const Task ORDER_TASK = {
    .name = "order",
    .summary = "which segment is in front of which",
    .load = load,
    .least_pixels = MAX((size_t)ORDER_WORKING_PIXELS, (size_t)EDGE_WORKING_PIXELS),
    .takes_segments = true,
    .map_use = MAP_FOR_ORDER,
    .predict = predict,
    .frame = order_frame,
    .outputs = OUTPUTS,
    .has_truth = has_truth,
    .conform = order_conform,
    .score = order_score,
    .figures = order_figures,
    .baseline_name = "lower is nearer",
    .baseline = lower_is_nearer,
    .rankings = {{"accuracy", false}, {"transfer", false}},
    .plots = order_plots,
    .illustrate = illustrate,
};
