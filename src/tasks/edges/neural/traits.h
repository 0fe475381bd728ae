/* What the network's tokens say of regions, and the cues that come of comparing two. */
#pragma once

#include "tasks/edges/merger.h"
#include "tasks/neural/pass.h"

enum { TRAITS = 128 };

/* regions.count x TRAITS sums over pixels, for a Mosaic. */
float *region_traits(const NeuralPass *pass, Regions regions, Arena *arena);

/* Those of cues.h, then those of the traits. */
extern const CueSet NEURAL_CUES;
