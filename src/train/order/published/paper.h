/* Training the paper's six methods. */
#pragma once

#include "tasks/order/published/paper.h"
#include "train/trainer.h"

/* Takes a PaperMethod. */
extern const Recipe PAPER_RECIPE;
