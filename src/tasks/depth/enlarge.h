/* From a method's working maps to metres at the photograph's full size. The arena owns the results.
 */
#pragma once

#include "image/resize.h"
#include "tasks/depth/method.h"

/* No depth is made up between the sides of a jump. Two surfaces are enlarged apart, and meet on a
 * smooth curve: see snap.h. One is interpolated in inverse depth, which keeps planes flat: see
 * jumps.h. Sky becomes infinity. Facets, where there are any, are rendered instead. */
Plane depth_enlarge(const DepthEstimate *estimate, const Query *query, Arena *arena);
void depth_enlarge_into(const DepthEstimate *estimate, const Query *query, Plane depth,
                        Arena *arena);

/* The depth at which each pixel's ray meets its region's plane, in a map of the given size. */
Plane facets_render(const Facets *facets, const Query *query, int width, int height, Arena *arena);
