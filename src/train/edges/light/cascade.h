/* Training `cascade`. Functions that take the job are collective, and the job's arena owns what
 * they learn. */
#pragma once

#include "tasks/edges/light/cascade.h"
#include "tasks/edges/method.h"
#include "train/trainer.h"

extern const Recipe CASCADE_RECIPE;

/* With the default settings, and without its threshold. */
bool cascade_train(Job *job, EdgeDetector *detector, Error *error);

/* A detector that shows a cascade's network every photograph upside down: see contours.h. One of
 * another method is returned as it is. */
const EdgeDetector *cascade_upside_down(const EdgeDetector *detector, Arena *arena);
