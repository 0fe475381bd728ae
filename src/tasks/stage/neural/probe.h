/* The method `neural` of `stage`: a linear probe of the scene's descriptor gives each class's log
 * odds. */
#pragma once

#include "tasks/scene/method.h"

SceneLoader stage_neural_load;
SceneEstimator stage_neural_estimate;
