/* Training the paper's six methods. */
#pragma once

#include "tasks/order/published/paper.h"
#include "train/job.h"

/* `c` is the SVMs', or 0 to choose it. Fills `section` for orderer_load, and gives the accuracy on
 * the held-out set, or NaN. Collective. */
bool paper_train(Job *job, PaperSetup setup, double c, Section section, double *accuracy,
                 Error *error);
