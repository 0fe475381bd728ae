/* Training `order`. */
#pragma once

#include "train/trainer.h"

extern const Trainer ORDER_TRAINER;
