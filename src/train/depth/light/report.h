/* How well each step of the joint method does on samples that it did not see. */
#pragma once

#include "train/depth/light/targets.h"
#include "train/job.h"

/* Tells the user, sets the job's score, and puts the figures under "held_out". They are for the
 * samples of --validate if there are any, else for the members' unseen folds. Collective. */
bool report_held_out(Job *job, const ViewSet *views, Section model, Error *error);
