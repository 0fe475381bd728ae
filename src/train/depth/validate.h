/* Scoring a finished depth model on the samples of --validate, so that any two methods and settings
 * can be compared by one figure. */
#pragma once

#include "train/job.h"

/* Sets the job's score to `log10` as `strata eval depth` gives it. Does nothing unless some sample
 * of --validate has a depth map. Collective. */
bool depth_validate(Job *job, Section model, Error *error);
