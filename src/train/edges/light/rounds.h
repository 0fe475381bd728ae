/* Training the trees of each round of merging, on the regions that the rounds before it leave. */
#pragma once

#include "tasks/edges/light/cascade.h"
#include "train/job.h"

/* The cascade has its network. The job's arena owns the forests. Collective. */
bool rounds_train(Job *job, Cascade *cascade, Error *error);
