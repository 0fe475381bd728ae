/* A photograph as cells of 2 x 2 pixels, which is how the networks that find contours take it and
 * answer. */
#pragma once

#include "image/image.h"
#include "model/tensor.h"

/* The channels of a network's output. The first two groups are log odds for a cell's pixels. */
enum {
    CHANNEL_ON_BOUNDARY = 0,
    CHANNEL_NEAR_BOUNDARY = 4,
    CHANNEL_EMBEDDING = 8,
    EMBEDDING_DIMS = 8,
};

/* A network halves its cells three times, so it takes whole blocks of this many pixels a side. */
enum { CONTOUR_BLOCK = 16 };

/* A pixel's place in the first group of four channels. */
static inline float *contour_pixel(Tensor cells, int x, int y) {
    return tensor_cell(cells, x >> 1, y >> 1) + ((y & 1) << 1 | (x & 1));
}

/* The log odds of one of the two groups, as pixels. */
Plane contour_channel(Tensor cells, int channel, int width, int height, Arena *arena);

/* Unset cells that cover the photograph in whole blocks. */
Tensor cells_over(Image photo, Arena *arena);

/* Each pixel's luma, chroma and contrast. The last row and column repeat to fill whole blocks. */
Tensor contour_input(Image photo, Arena *arena);
