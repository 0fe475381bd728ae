/* The methods `svm` and `knn`, which classify a signature of the whole photograph. */
#pragma once

#include "tasks/scene/method.h"

/* As in SceneMethod. The estimates hold only classes. */
SceneLoader stage_svm_load, stage_knn_load;
SceneEstimator stage_svm_estimate;
SceneEstimator stage_knn_estimate;
