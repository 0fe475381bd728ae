/* Learning the camera to assume for photographs that come without one. */
#pragma once

#include "train/job.h"

/* Saves in `model`, and returns, the median field of view of the training folds, or that of a
 * common lens when no sample has a camera. `fields_of_view` holds camera_field_of_view of each of
 * this rank's samples. Collective. */
double camera_learn_default(Job *job, const double *fields_of_view, Section model);
