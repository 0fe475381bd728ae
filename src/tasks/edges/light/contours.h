/* What a small network sees in each pixel of a photograph. */
#pragma once

#include "model/network.h"
#include "tasks/edges/contour_maps.h"

/* Its layers, without weights. */
Network contour_network(void);

/* The arena owns the result. */
Contours find_contours(const Network *network, Image photo, Arena *arena);
