/* What the trees of each round see. */
#pragma once

#include "tasks/depth/light/columns.h"
#include "tasks/depth/light/evidence.h"

enum {
    LOCAL_DIMS = 2 * POOLED_CUES + 31,
    POINT_DIMS = LOCAL_DIMS + 40,
    SUMMARY_DIMS = STAGE_FEATURES + 11,
    ERROR_DIMS = 14,
};

/* The cues at and around each point, its place, and its segments' extents. */
void local_features(const Cues *cues, Columns *columns);
/* Those, and the coarse estimate at and around the point. */
void point_features(const Evidence *evidence, Columns *columns);

void summary_features(const Evidence *evidence, Columns *columns);
void error_features(const Evidence *evidence, Columns *columns);
