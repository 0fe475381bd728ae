/* The method `boosted`: a ranker on the cues of the mask and the pixels alone. */
#pragma once

#include "tasks/order/view.h"

/* As in OrderMethod. */
bool boosted_load(Section section, int variant, Arena *arena, const void **state, Error *error);
PairScores boosted_scores(const void *state, const View *view, Arena *arena);
