/* What a network sees in each pixel of a photograph, at the working size. */
#pragma once

#include "features/pixel_cells.h"

typedef struct {
    Plane on_boundary, near_boundary; /* probabilities */
    Tensor cells;                     /* whose embeddings lie close together within a segment */
} Contours;

/* From contours whose planes hold log odds, which it overwrites. */
Contours contours_from_log_odds(Contours contours, Arena *arena);
