/* What filters and resamplers share: work cut into bands of rows, and weighted sums of rows. */
#pragma once

#include <stddef.h>

/* Below this many pixels, waking threads costs more than it saves. */
enum { THREADED_PIXELS = 1 << 17 };

typedef struct {
    int count, height;
} Bands;

/* A band for each thread that a raster of this size can use. Results must not depend on it. */
Bands bands_of(int height, size_t pixels);

static inline int band_start(Bands bands, int band) {
    return (int)((size_t)bands.height * (size_t)band / (size_t)bands.count);
}

/* Rows that lie `stride` floats apart. An index outside them means the nearest row. */
typedef struct {
    const float *values;
    size_t stride;
    int count;
} RowStack;

/* sum[x] = the sum over tap of weights[tap] * rows[first + tap][x] */
void rows_blend(RowStack rows, int first, const float *weights, int taps, int width, float *sum);
