/* SIFT descriptors (Lowe, 2004): histograms of gradient orientation, in 8 bins, over 4 x 4 cells.
 * Entry [(row * 4 + column) * 8 + orientation], as in VLFeat. A descriptor has unit length, after
 * its entries were cut at 0.2, or is all zero where the image is flat.
 *
 * Pixel centres have whole coordinates, and angles turn from +x towards +y (down), as atan2(dy, dx)
 * gives them. The image is not smoothed first. */
#pragma once

#include "image/image.h"

enum { SIFT_CELLS = 4, SIFT_ORIENTATIONS = 8, SIFT_DIMS = 128, SIFT_LARGEST = 40 };

typedef struct {
    float x, y;
    float size; /* of the four cells together, in pixels: 4 to SIFT_LARGEST */
} SiftPoint;

/* One descriptor for each of `count` angles, which share their gradients, with a Gaussian window.
 * It reads no pixel further than `size` + 4 from the point along an axis, so `image` may be a patch
 * of a larger one; beyond the image the gradient is zero. Above 24 pixels it works on the means of
 * 2 x 2 blocks, as SIFT's next octave would. It allocates nothing, and any thread may call it. */
void sift_oriented(Plane image, SiftPoint point, const float *angles, int count,
                   float *descriptors);

/* Upright descriptors on a grid, row by row. The one in column i and row j has its centre at
 * (first + i * step, first + j * step). An image of 3 * cell pixels or fewer on a side has none. */
typedef struct {
    int columns, rows, step;
    float first;
    float *descriptors; /* rows x columns x SIFT_DIMS, in the arena */
} SiftGrid;

/* With a flat window in each cell of `cell` x `cell` pixels, as VLFeat's vl_dsift in that mode. */
SiftGrid sift_dense(Plane image, int cell, int step, Arena *arena);
