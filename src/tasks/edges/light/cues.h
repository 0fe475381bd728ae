/* The features from which trees judge whether an arc of a mosaic is a boundary. */
#pragma once

#include "tasks/edges/light/mosaic.h"

enum { ARC_DIMS = 60 };

/* arc_count x ARC_DIMS, in the arena. */
float *arc_cues(Mosaic mosaic, Arena *arena);
