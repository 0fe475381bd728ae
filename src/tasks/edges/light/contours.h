/* What a small network sees in each pixel of a photograph. */
#pragma once

#include "features/pixel_cells.h"
#include "model/network.h"

/* Its layers, without weights. */
Network contour_network(void);

typedef struct {
    Plane on_boundary, near_boundary; /* probabilities */
    Tensor cells;                     /* whose embeddings lie close together within a segment */
} Contours;

/* The arena owns the result. */
Contours find_contours(const Network *network, Image photo, Arena *arena);
