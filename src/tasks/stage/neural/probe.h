/* The method `neural` of `stage`: a linear probe of the scene's descriptor scores each class. */
#pragma once

#include "tasks/scene/method.h"

SceneLoader stage_neural_load;
SceneEstimator stage_neural_estimate;
