/* Training the contour network. */
#pragma once

#include "tasks/edges/light/contours.h"
#include "train/job.h"

/* `steps` of 0 chooses them by the size of the set. The job's arena owns the weights. Collective.
 */
bool contours_train(Job *job, int steps, Network *network, Error *error);

/* The network is shown the photograph upside down, as it never was in training. So on a training
 * photograph it cannot answer from memory, and errs much as it does on a new one. */
Contours find_contours_upside_down(const Network *network, Image photo, Arena *arena);
