/* Learning a Cohesion, from the arcs that the merger's last round judges. */
#pragma once

#include "tasks/edges/neural/cohesion.h"
#include "train/job.h"

/* `records` are those of rounds_extract. The job's arena owns the result. Collective. */
bool cohesion_train(Job *job, const Record *records, const Merger *merger, Cohesion *cohesion,
                    Error *error);
