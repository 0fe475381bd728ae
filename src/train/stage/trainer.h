/* Training `stage`. */
#pragma once

#include "train/trainer.h"

extern const Trainer STAGE_TRAINER;
