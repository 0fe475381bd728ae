/* Fitting an estimate to distances that the user knows.
 *
 * The estimate's error in log depth is taken for a Gaussian process: a scale about which nothing is
 * assumed, a tilt across the frame, a part that grows with the estimated depth, and parts shared by
 * pixels that are alike in place, depth and colour. The correction is its mean given the errors at
 * the anchors, so a single anchor only multiplies the map. Sigma shrinks as the variance does. A
 * facet is corrected as a whole, so that it stays a plane. */
#pragma once

#include "tasks/depth/method.h"

enum { MOST_ANCHORS = 256 };

/* The anchors lie within the photograph. Refuses one in the sky or at an impossible distance. */
bool anchors_apply(const Query *query, Arena *arena, DepthEstimate *estimate, Error *error);
