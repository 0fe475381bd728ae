/* From a method's working maps to metres at the photograph's full size. The arena owns the results.
 */
#pragma once

#include "tasks/depth/method.h"

/* Interpolates inverse depth, which keeps planes flat. Across a jump in a finely sampled map, a
 * pixel takes the side whose colour it has, so that no surface is made up between the two. Sky
 * becomes infinity. Facets, where there are any, are rendered instead. */
Plane depth_enlarge(const DepthEstimate *estimate, const Query *query, Arena *arena);

/* The depth at which each pixel's ray meets its region's plane, in a map of the given size. */
Plane facets_render(const Facets *facets, const Query *query, int width, int height, Arena *arena);

/* Where the centre of pixel `index` of `from` pixels lies among `to` pixels. */
static inline double position_in(double index, int from, int to) {
    return (index + 0.5) * to / from - 0.5;
}

/* The pixel that holds that position. */
static inline int pixel_in(double index, int from, int to) {
    int pixel = (int)((index + 0.5) * to / from);
    return pixel < 0 ? 0 : pixel < to ? pixel : to - 1;
}
