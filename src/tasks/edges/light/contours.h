/* What a small network sees in each pixel of a photograph. It works on cells of 2 x 2 pixels. */
#pragma once

#include "model/network.h"

/* The channels of the network's output. The first two groups are log odds for a cell's pixels. */
enum {
    CHANNEL_ON_BOUNDARY = 0,
    CHANNEL_NEAR_BOUNDARY = 4,
    CHANNEL_EMBEDDING = 8,
    EMBEDDING_DIMS = 8,
};

/* The network halves its cells three times, so it takes whole blocks of this many pixels a side. */
enum { CONTOUR_BLOCK = 16 };

/* A pixel's place in the first group of four channels. */
static inline float *contour_pixel(Tensor cells, int x, int y) {
    return tensor_cell(cells, x >> 1, y >> 1) + ((y & 1) << 1 | (x & 1));
}

/* The log odds of one of the two groups, as pixels. */
Plane contour_channel(Tensor cells, int channel, int width, int height, Arena *arena);

/* Its layers, without weights. */
Network contour_network(void);

/* Each pixel's luma, chroma and contrast. The last row and column repeat to fill whole blocks. */
Tensor contour_input(Image photo, Arena *arena);

typedef struct {
    Plane on_boundary, near_boundary; /* probabilities */
    Tensor cells;                     /* whose embeddings lie close together within a segment */
} Contours;

/* The arena owns the result. */
Contours find_contours(const Network *network, Image photo, Arena *arena);
