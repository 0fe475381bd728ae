/* The first scan of the samples: which can be used, what they hold, and their folds. */
#pragma once

#include "train/job.h"

/* Collective. */
bool job_survey(Job *job, Error *error);
