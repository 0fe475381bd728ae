/* Training `fisher` for `stage`. */
#pragma once

#include "train/trainer.h"

extern const Recipe STAGE_FISHER_RECIPE;
