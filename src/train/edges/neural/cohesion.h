/* Learning a Cohesion, from the arcs that the merger's last round judges. */
#pragma once

#include "tasks/edges/neural/cohesion.h"
#include "train/edges/rounds.h"

/* The job's arena owns the result. Collective. */
bool cohesion_train(Job *job, Mosaics mosaics, const Merger *merger, Cohesion *cohesion,
                    Error *error);
