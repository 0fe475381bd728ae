/* Training `depth`. */
#pragma once

#include "train/trainer.h"

extern const Trainer DEPTH_TRAINER;
