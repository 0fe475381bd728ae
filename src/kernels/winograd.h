/* The transforms of model/convolution.h, for the points 0, 1, -1, 2, -2 and infinity. */
#pragma once

#include <stddef.h>

enum { FILTER_SIDE = 3, TILE_SIDE = 4, SPECTRUM_SIDE = 6, SPECTRUM = 36 };

/* Each is a matrix M, and takes a square X of cells to M X M'. */
typedef enum {
    FROM_INPUTS,  /* B': 6 inputs to 6 */
    FROM_WEIGHTS, /* G: 3 weights to 6 */
    FROM_SLOPES,  /* A: the slopes at 4 outputs to 6 */
    TO_OUTPUTS,   /* A': 6 to 4 outputs */
    TO_WEIGHTS,   /* G': 6 to the slopes at 3 weights */
} WinogradMap;

/* Cells of floats, and the steps between them. */
typedef struct {
    float *corner;
    size_t across, down;
} Square;

static inline float *square_cell(Square square, int x, int y) {
    return square.corner + (size_t)y * square.down + (size_t)x * square.across;
}

typedef struct {
    WinogradMap map;
    Square from, to;
    size_t channels; /* a multiple of LANES */
    float leak;      /* with TO_OUTPUTS, what results under zero are multiplied by */
} WinogradTransform;
