#include "tasks/order/neural/perception.h"

#include "tasks/order/neural/depth_cues.h"
#include "tasks/order/neural/token_cues.h"
#include "tasks/order/pair_cues.h"

typedef struct {
    DepthSide depth;
    TokenSide tokens;
} PerceivedSide;

typedef struct {
    PerceivedSide sides[2];
    DepthShared shared;
} Perceived;

const CueTable PERCEIVED_CUES = {sizeof(PerceivedSide) / sizeof(float),
                                 sizeof(DepthShared) / sizeof(float), NULL};

static bool load_projection(Section model, NeuralOrderer *orderer, Error *error) {
    Section section;
    int width = orderer->network.heads.layers[HEAD_TOKEN].outputs;
    return section_find(model, "projection", &section, error) &&
           projection_load(section, width, &orderer->projection, error) &&
           (orderer->projection.components == TOKEN_COMPONENTS ||
            fail(error, "its projection has %d components, not %d", orderer->projection.components,
                 TOKEN_COMPONENTS));
}

bool neural_order_load(Section section, int variant, Arena *arena, const void **state,
                       Error *error) {
    (void)variant;
    NeuralOrderer *orderer = NEW(arena, NeuralOrderer, 1);
    *state = orderer;
    const json_t *heads = json_object_get(section_root(section).json, "heads");
    orderer->knows_metres = !json_is_false(json_object_get(heads, "metres"));
    return neural_load(section, arena, &orderer->network, error) &&
           load_projection(section, orderer, error) &&
           ranker_load(section, pair_dims(PERCEIVED_CUES), arena, &orderer->ranker, error);
}

void neural_order_perceive(const void *state, const Query *query, View *view, Arena *arena) {
    const NeuralOrderer *orderer = state;
    NeuralPass *pass = neural_pass(&orderer->network, query, arena);
    Relief relief = relief_of(pass, query, arena);
    const float *metres;
    const DepthCues *depths = depth_cues(view, &relief, arena, &metres);
    const TokenSide *tokens =
        token_cues(view, neural_tokens(pass)->value, &orderer->projection, arena);
    Perceived *cues = NEW(arena, Perceived, view->graph.contact_count);
    for (size_t i = 0; i < (size_t)view->graph.contact_count; i++)
        cues[i] = (Perceived){
            {{depths[i].sides[0], tokens[2 * i]}, {depths[i].sides[1], tokens[2 * i + 1]}},
            depths[i].shared};
    view->depths = orderer->knows_metres ? metres : NULL;
    view->perceived = PERCEIVED_CUES;
    view->perceived.values = (const float *)cues;
}

PairScores neural_order_scores(const void *state, const View *view, Arena *arena) {
    return ranker_scores(&((const NeuralOrderer *)state)->ranker, view, arena);
}
