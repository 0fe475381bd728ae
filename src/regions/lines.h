/* Thinning and widening the pixels of a plane that are not zero. */
#pragma once

#include "image/image.h"

#include <string.h>

/* The first pixel of a row from x on that is not zero, or `width`. */
static inline int next_on_line(const uint8_t *row, int x, int width) {
    static const uint8_t ZEROS[16];
    while (x + (int)sizeof ZEROS <= width && !memcmp(row + x, ZEROS, sizeof ZEROS))
        x += sizeof ZEROS;
    while (x < width && !row[x])
        x++;
    return x;
}

/* Clears pixels until lines one pixel wide remain, or for `rounds` rounds (Guo and Hall, 1989).
 * Pixels that stay keep their values. */
void thin_lines(BytePlane plane, int rounds, Arena *scratch);

/* 1 where a pixel within `radius` along both axes is not zero, else 0. */
BytePlane widen_square(BytePlane plane, int radius, Arena *arena);
