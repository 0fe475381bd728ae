/* From the answers at the points to one surface: the log depths x that minimise
 *
 *     sum trust[i] (x[i] - target[i])^2 + sum bond[i, j] (x[j] - x[i] - step[i, j])^2
 *
 * over neighbouring points. The target blends the room's answer with the open scene's, whose
 * subject is brought forward. Within a segment the bond is strong and the step is the segment's
 * slope; across a boundary the bond is weak. The sky has little trust, and no bond to the rest. */
#pragma once

#include "tasks/depth/light/evidence.h"

/* A room's depth or an open scene's shape, as the trees leave it. */
Plane corrected_coarse(const Evidence *evidence, bool as_room, Arena *arena);

typedef struct {
    Plane log_depth;
    Plane sky;    /* log odds */
    Plane ground; /* at the points: 1 where it is surely open ground, which no boundary breaks */
    float level;  /* the mean of log_depth where there is no sky */
    float doubt;  /* the standard deviation of the level that HEAD_ERROR does not count */
} Fusion;

/* The arena owns the maps. */
Fusion fuse_answers(const Evidence *evidence, Arena *arena);
