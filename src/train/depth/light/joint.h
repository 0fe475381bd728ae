/* Training `joint`, with its scene estimator, boundary detector and orderer, from
 * whatever truth each sample has. */
#pragma once

#include "train/trainer.h"

extern const Recipe JOINT_RECIPE;
