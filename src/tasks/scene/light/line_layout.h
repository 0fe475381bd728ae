/* Where a photograph's straight lines lie, and which way they run: what tells a corridor from a
 * corner. The structure tensor gives each place an orientation and a coherence, over a short reach
 * and a long one. Coherent places vote into orientation bins about the points of a grid. */
#pragma once

#include "tasks/scene/light/cell_pyramid.h"

enum {
    LINE_GRID = 6,
    LINE_REACHES = 2,
    LINE_ORIENTATIONS = 12,
    LINE_DIMS = LINE_REACHES * LINE_GRID * LINE_GRID / 2 * LINE_ORIENTATIONS,
};

/* Two parts of LINE_DIMS values: a mirror leaves `even` as it is, and negates `odd`. */
void line_layout(const CellPyramid *pyramid, float *even, float *odd, Arena *scratch);
