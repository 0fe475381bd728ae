/* Training `scale`. */
#pragma once

#include "train/trainer.h"

extern const Trainer SCALE_TRAINER;
