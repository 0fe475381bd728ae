/* The cues of the method `neural`: those of cues.h, then how alike two tiles' traits are. */
#pragma once

#include "tasks/edges/merger.h"

extern const CueSet NEURAL_CUES;
