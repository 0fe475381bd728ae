/* Training `edges`. */
#pragma once

#include "train/trainer.h"

extern const Trainer EDGES_TRAINER;
