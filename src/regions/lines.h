/* Thinning and widening the pixels of a plane that are not zero. */
#pragma once

#include "image/image.h"

/* Clears pixels until lines one pixel wide remain, or for `rounds` rounds (Guo and Hall, 1989).
 * Pixels that stay keep their values. */
void thin_lines(BytePlane plane, int rounds, Arena *scratch);

/* 1 where a pixel within `radius` along both axes is not zero, else 0. */
BytePlane widen_square(BytePlane plane, int radius, Arena *arena);
