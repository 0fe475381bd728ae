/* A sensor's depth spills over outlines, which a mask places better. */
#pragma once

#include "image/image.h"

/* Hampel's filter along the boundaries of `segments`, within each segment: a cell of a record's map
 * that lies far from the median of those around it takes that median. Slopes stay as they are. */
void trim_spills(uint16_t *cells, LabelMap segments, int32_t void_id, Arena *arena);
