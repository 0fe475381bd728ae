/* Training the default depth method, with its scene estimator, boundary detector and orderer, from
 * whatever truth each sample has. */
#pragma once

#include "train/depth/trainer.h"

DepthLearner joint_learn;

bool joint_can_use(const Sample *sample);
