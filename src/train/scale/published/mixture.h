/* Training `mixture`, by EM. */
#pragma once

#include "train/trainer.h"

extern const Recipe MIXTURE_RECIPE;
