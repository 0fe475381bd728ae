/* Training `depth --method neural`. */
#pragma once

#include "train/trainer.h"

extern const Recipe NEURAL_DEPTH_RECIPE;
