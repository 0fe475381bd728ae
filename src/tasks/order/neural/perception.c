#include "tasks/order/neural/perception.h"

#include "tasks/order/neural/depth_cues.h"
#include "tasks/order/pair_cues.h"

const CueTable PERCEIVED_CUES = {sizeof(DepthSide) / sizeof(float),
                                 sizeof(DepthShared) / sizeof(float), NULL};

bool neural_order_load(Section section, int variant, Arena *arena, const void **state,
                       Error *error) {
    (void)variant;
    NeuralOrderer *orderer = NEW(arena, NeuralOrderer, 1);
    *state = orderer;
    return neural_load(section, arena, &orderer->network, error) &&
           ranker_load(section, pair_dims(PERCEIVED_CUES), arena, &orderer->ranker, error);
}

void neural_order_perceive(const void *state, const Query *query, View *view, Arena *arena) {
    NeuralPass *pass = neural_pass(&((const NeuralOrderer *)state)->network, query, arena);
    Relief relief = relief_of(pass, query, arena);
    view->perceived = PERCEIVED_CUES;
    view->perceived.values = (const float *)depth_cues(view, &relief, arena, &view->depths);
}

const float *neural_order_scores(const void *state, const View *view, Arena *arena) {
    return ranker_scores(&((const NeuralOrderer *)state)->ranker, view, arena);
}
