#include "image/bands.h"

#include "base/numeric.h"
#include "base/simd.h"

#include <omp.h>
#include <stdbool.h>

enum { BLOCK = 4 * LANES };

Bands bands_of(int height, size_t pixels) {
    bool threaded = pixels >= THREADED_PIXELS && !omp_in_parallel();
    return (Bands){threaded ? CLAMP(height, 1, omp_get_max_threads()) : 1, height};
}

/* With a constant `size` the sums stay in registers across the taps. */
static INLINE void blend_blocks(RowStack rows, int first, const float *weights, int taps, int width,
                                int size, float *restrict sum) {
    for (int next = 0; next < width; next += size) {
        int start = MIN(next, width - size);
        float block[BLOCK] = {0};
        for (int tap = 0; tap < taps; tap++) {
            const float *row =
                rows.values + (size_t)CLAMP(first + tap, 0, rows.count - 1) * rows.stride + start;
            float weight = weights[tap];
#pragma omp simd
            for (int x = 0; x < size; x++)
                block[x] += weight * row[x];
        }
        for (int x = 0; x < size; x++)
            sum[start + x] = block[x];
    }
}

KERNEL static void blend_kernel(RowStack rows, int first, const float *weights, int taps, int width,
                                float *sum) {
    if (width >= BLOCK)
        blend_blocks(rows, first, weights, taps, width, BLOCK, sum);
    else if (width >= LANES)
        blend_blocks(rows, first, weights, taps, width, LANES, sum);
    else
        blend_blocks(rows, first, weights, taps, width, 1, sum);
}

void rows_blend(RowStack rows, int first, const float *weights, int taps, int width, float *sum) {
    blend_kernel(rows, first, weights, taps, width, sum);
}
