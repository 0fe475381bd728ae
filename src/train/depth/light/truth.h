/* Whatever a sample says of the answers at a view's points. What it does not say is NaN. */
#pragma once

#include "tasks/depth/light/view.h"

typedef struct {
    /* Natural logarithms. Unless `measured`, they come from popup.h and lack a scale. */
    float log_depth[MOST_CELLS], mean_log_depth;
    float sky[MOST_CELLS], ground[MOST_CELLS]; /* 0 or 1 */
    float below_horizon[MOST_CELLS];           /* the share of the cell that is */
    float horizon;                             /* as a share of the height */
    float level;                               /* the log of the mean depth */
    float room;                                /* 0 or 1 */
    bool measured;
} ViewTruth;

bool truth_read(const Sample *sample, Size grid, Arena *scratch, ViewTruth *truth, Error *error);
