#include "tasks/order/light/boosted.h"

#include "tasks/order/pair_cues.h"
#include "tasks/order/ranker.h"

bool boosted_load(Section section, int variant, Arena *arena, const void **state, Error *error) {
    (void)variant;
    Ranker *ranker = NEW(arena, Ranker, 1);
    *state = ranker;
    return ranker_load(section, PAIR_DIMS, arena, ranker, error);
}

PairScores boosted_scores(const void *state, const View *view, Arena *arena) {
    const float *scores = ranker_scores(state, view, arena).scores;
    return (PairScores){scores, scores};
}
