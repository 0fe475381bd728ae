/* One map of segments from a mask for each object, as SAM and detectors write them. */
#pragma once

#include "data/sample.h"

/* The object of paths[i] is segment i + 1, and what none covers is segment 0. Where masks overlap
 * the smaller has the pixel, so that a part shows on its whole. `sample` is open. */
bool object_masks_combine(const Sample *sample, const char *const *paths, size_t count,
                          Arena *arena, LabelMap *segments, Error *error);
