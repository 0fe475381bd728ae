/* The method `fisher` of `scale` and `stage`: one descriptor of the whole photograph gives its mean
 * depth, its kind and its class, each of which helps the others. */
#pragma once

#include "tasks/scene/method.h"

/* As in SceneMethod. It is in the model's section "scene". */
SceneLoader fisher_load;
SceneEstimator fisher_estimate;
