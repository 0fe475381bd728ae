/* Training `fisher` for `scale`. */
#pragma once

#include "train/trainer.h"

extern const Recipe SCALE_FISHER_RECIPE;
