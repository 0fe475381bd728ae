/* Training the joint method's rounds of trees, each on out-of-fold answers of what comes before. */
#pragma once

#include "learn/team.h"
#include "tasks/depth/joint/rounds.h"
#include "train/joint/lessons.h"

/* Given the networks, fills in the forests, which `arena` owns, and all the answers of the examples
 * that have evidence. Collective. */
bool forests_train(Team *team, const Examples *examples, Arena *arena, Heads *heads, Error *error);
