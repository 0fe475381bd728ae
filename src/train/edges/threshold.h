/* The last step of every detector's training: the level at which to cut its hierarchy. Both calls
 * are collective. */
#pragma once

#include "tasks/edges/method.h"
#include "train/job.h"

/* Takes the threshold whose segments cover the held-out ones best. Without held-out masks it is
 * 1/2, and `covering` is NaN. */
bool threshold_train(Job *job, EdgeDetector *detector, double *covering, Error *error);

/* Learns the threshold for a method's state, saves the detector, and sets the job's score. */
bool edges_finish(Job *job, const char *method, const void *state, Section model, Error *error);
