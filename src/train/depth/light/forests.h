/* Training the joint method's rounds of trees, each on the answers of what comes before. These are
 * out of fold, except on a set too small to hold any out. */
#pragma once

#include "tasks/depth/light/rounds.h"
#include "train/depth/light/targets.h"
#include "train/job.h"

/* Given the networks, fills in the forests, which the job's arena owns, and all the answers of the
 * views that have evidence. Collective. */
bool forests_train(const Job *job, const ViewSet *views, Heads *heads, Error *error);
