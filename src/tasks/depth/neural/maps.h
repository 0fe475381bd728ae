/* From the heads' channels to depth. */
#pragma once

#include "base/numeric.h"
#include "tasks/depth/method.h"
#include "tasks/neural/pass.h"

/* Where the heads' zero lies: ln(sigma in natural logarithms), and the log odds of sky. */
static const float USUAL_SPREAD = -2, USUAL_SKY = -3;

/* A plane for each of the channels MAP_, with the level and those constants added. */
typedef struct {
    Plane planes[MAP_CHANNELS];
    float log_focal; /* the head's estimate */
} DepthMaps;

DepthMaps depth_maps(NeuralPass *pass);

/* As the heads take it; see GLOBAL_FOCAL. */
static inline double log_focal_of(Camera camera, int width, int height) {
    return log(camera.fx * camera.fy / width / height) / 2;
}

/* For the depth task, and for tasks that take depth as a cue. A camera that is unknown or a default
 * is replaced by the head's estimate. */
DepthEstimate neural_depth(NeuralPass *pass, const Query *query);

extern const DepthMethod NEURAL_DEPTH_METHOD;
