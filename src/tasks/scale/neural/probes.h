/* The method `neural` of `scale`: the depth map's mean, and linear probes of the scene's descriptor
 * for what that misses, for sigma and for the kind. */
#pragma once

#include "tasks/scene/method.h"

/* What is added to the map's level, in its sigmas, so that a map that is sure stays as it is;
 * ln(sigma / the map's sigma); the log odds of natural. */
enum { PROBE_CORRECTION, PROBE_SPREAD, PROBE_KIND, SCALE_PROBES };
extern const char *const SCALE_PROBE_NAMES[SCALE_PROBES];

SceneLoader scale_neural_load;
SceneEstimator scale_neural_estimate;
