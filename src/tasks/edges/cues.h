/* The features from which trees judge whether an arc of a mosaic is a boundary. */
#pragma once

#include "tasks/edges/mosaic.h"

enum { ARC_DIMS = 60 };

/* A row of `dims` for each arc, in the arena, with the first ARC_DIMS set. */
float *arc_cues(Mosaic mosaic, int dims, Arena *arena);

/* The root mean square distance of vectors from their mean. */
float spread_about(float mean_square, const float *means, int count);
float distance_between(const float *one, const float *other, int count);
