#include "tasks/order/orderer.h"

#include "tasks/order/light/boosted.h"
#include "tasks/order/method.h"
#include "tasks/order/neural/perception.h"
#include "tasks/order/published/paper.h"

static const OrderMethod METHODS[] = {
    {"boosted", boosted_load, boosted_scores, SORT_POLISH, .variant = 0},
    {"neural", neural_order_load, neural_order_scores, SORT_POLISH, 0, neural_order_perceive},
    {"bf", paper_load, paper_scores, SORT_DROP_WEAKEST, .variant = PAPER_BF},
    {"ja", paper_load, paper_scores, SORT_DROP_WEAKEST, .variant = PAPER_JA},
    {"pbf", paper_load, paper_scores, SORT_DROP_WEAKEST, .variant = PAPER_PBF},
    {"pjf", paper_load, paper_scores, SORT_DROP_WEAKEST, .variant = PAPER_PJF},
    {"com", paper_load, paper_scores, SORT_DROP_WEAKEST, .variant = PAPER_COM},
    {"global", paper_load, paper_scores, SORT_DROP_WEAKEST, .variant = PAPER_GLOBAL},
};

struct Orderer {
    const OrderMethod *method;
    const void *state;
    /* The log odds of a relation being right are slope * margin + offset. */
    double slopes[MASK_KINDS], offsets[MASK_KINDS];
    double against_depths; /* multiplies those, where the front segment is the farther on average */
};

bool orderer_load(Section section, Arena *arena, const Orderer **loaded, Error *error) {
    Orderer *orderer = NEW_ZERO(arena, Orderer, 1);
    *loaded = orderer;
    orderer->against_depths = 1;
    const char *name;
    int version;
    if (!json_fields(section.json, error, "{s:s, s:{s:i}, s:{s:[FF], s:[FF], s?F}}", "method",
                     &name, "features", "version", &version, "confidence",
                     MASK_KIND_NAMES[MASK_GIVEN], &orderer->slopes[MASK_GIVEN],
                     &orderer->offsets[MASK_GIVEN], MASK_KIND_NAMES[MASK_AUTOMATIC],
                     &orderer->slopes[MASK_AUTOMATIC], &orderer->offsets[MASK_AUTOMATIC],
                     "against_depths", &orderer->against_depths))
        return false;
    if (version != ORDER_FEATURES_VERSION)
        return fail(error,
                    "its ordering features are of version %d, and this program's of version %d: "
                    "train it again",
                    version, ORDER_FEATURES_VERSION);
    for (const OrderMethod *method = METHODS; method < METHODS + COUNT_OF(METHODS); method++)
        if (!strcmp(method->name, name)) {
            orderer->method = method;
            return method->load(section, method->variant, arena, &orderer->state, error);
        }
    return fail(error, "this version has no order method '%s'", name);
}

float *order_margins(const SegmentGraph *graph, const float *scores, const double *places,
                     Arena *arena) {
    float *margins = NEW(arena, float, graph->contact_count);
    for (int i = 0; i < graph->contact_count; i++)
        margins[i] = first_in_front(&graph->contacts[i], places) ? scores[i] : -scores[i];
    return margins;
}

PairScores orderer_run(const Orderer *orderer, const View *view, Arena *arena,
                       const double **places) {
    PairScores pairs = orderer->method->score(orderer->state, view, arena);
    *places = sorter_run(sorter_new(&view->graph, arena), pairs.scores, orderer->method->effort);
    return pairs;
}

static bool is_against_depths(const View *view, const Contact *contact, const double *places) {
    return view->depths && first_in_front(contact, places) !=
                               (view->depths[contact->first] < view->depths[contact->second]);
}

Ordering order_segments(const Orderer *orderer, const Query *query, Mask mask, Arena *arena) {
    View *view = view_new(query->photo, mask, arena);
    if (orderer->method->perceive)
        orderer->method->perceive(orderer->state, query, view, arena);
    const double *places;
    PairScores pairs = orderer_run(orderer, view, arena, &places);
    float *confidences = order_margins(&view->graph, pairs.evidence, places, arena);
    for (int i = 0; i < view->graph.contact_count; i++) {
        double log_odds = orderer->slopes[mask.kind] * confidences[i] + orderer->offsets[mask.kind];
        if (is_against_depths(view, &view->graph.contacts[i], places))
            log_odds *= orderer->against_depths;
        confidences[i] = isnan(log_odds) ? 0.5F : (float)logistic(log_odds);
    }
    Ordering ordering = {.graph = view->graph, .confidences = confidences, .depths = view->depths};
    ordering.layers = assign_layers(&view->graph, places, pairs.scores, view->depths, arena,
                                    &ordering.layer_count);
    return ordering;
}
