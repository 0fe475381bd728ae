/* From the points to the view's pixels, keeping the edges of depth on those of the photograph. */
#pragma once

#include "tasks/depth/light/fuse.h"

/* Each pixel follows those of its four nearest points that share its segment and its colour. Where
 * none does, a field that stops at boundaries fills in the depth. The arena owns the maps. */
Fusion refine_to_pixels(const DepthView *view, Fusion points, Arena *arena);
