/* The method `mean`: the training set's mean log depth at each place in the frame, whatever the
 * photograph shows. Every depth model holds one, as its baseline. */
#pragma once

#include "tasks/depth/method.h"

enum { MEAN_WIDTH = 40, MEAN_HEIGHT = 30, MEAN_CELLS = MEAN_WIDTH * MEAN_HEIGHT };

/* Both have MEAN_CELLS values, in the units of DepthEstimate. */
void depth_mean_save(Section model, const float *log_depth, const float *sigma);

extern const DepthMethod MEAN_METHOD;
