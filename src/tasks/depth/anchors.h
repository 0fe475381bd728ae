/* Fitting an estimate to distances that the user knows.
 *
 * The estimate's error in log depth is taken for a Gaussian process: one part shared by the whole
 * photograph, one that grows with the estimated depth, and parts shared by pixels that are alike in
 * place, depth and colour. The correction is its mean given the errors at the anchors, and sigma
 * shrinks as its variance does. A facet is corrected as a whole, so that it stays a plane. */
#pragma once

#include "tasks/depth/method.h"

enum { MOST_ANCHORS = 256 };

/* The anchors lie within the photograph. Refuses one in the sky or at an impossible distance. */
bool anchors_apply(const Query *query, Arena *arena, DepthEstimate *estimate, Error *error);
