/* What a network that finds contours learns: the cross-entropies of being on a boundary and near
 * one, and of two cells' being in different segments, given their embeddings. */
#pragma once

#include "features/pixel_cells.h"

/* A byte is enough to tell a segment from those near it. */
enum { ID_OUTSIDE, ID_VOID, ID_FIRST_SEGMENT, ID_PASTED = UINT8_MAX };

BytePlane contour_ids(LabelMap segments, int32_t void_id, Arena *arena);

/* Sets the derivative in `slope`, which is zeroed. `ids` has twice the sides of `output`, in whole
 * blocks. Returns the squared error of the probability of a boundary nearby. */
double contour_loss(BytePlane ids, uint64_t seed, Tensor output, Tensor slope, Arena *scratch);
