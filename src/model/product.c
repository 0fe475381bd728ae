#include "model/product.h"

#include "base/simd.h"

/* Six rows of sums fill the registers of AVX2 and of NEON without spilling. */
enum { TILE_ROWS = 6 };

/* The sanitizers would make this loop a hundred times slower, so they see only its far corners. */
#ifdef __SANITIZE_ADDRESS__
#define UNSANITIZED __attribute__((no_sanitize("address", "undefined")))
#else
#define UNSANITIZED
#endif

UNSANITIZED static INLINE void add_tile(float *restrict sum, const float *restrict left,
                                        MatrixView view, const float *restrict right, size_t width,
                                        int rows) {
    float tile[TILE_ROWS][LANES];
    for (int i = 0; i < rows; i++) {
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++)
            tile[i][lane] = sum[i * width + lane];
    }
    for (size_t k = 0; k < view.columns; k++, left += view.column_step, right += width) {
#pragma GCC unroll 6
        for (int i = 0; i < rows; i++) {
            float factor = left[i * view.row_step];
#pragma omp simd
            for (int lane = 0; lane < LANES; lane++)
                tile[i][lane] += factor * right[lane];
        }
    }
    for (int i = 0; i < rows; i++) {
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++)
            sum[i * width + lane] = tile[i][lane];
    }
}

UNSANITIZED KERNEL static void product_kernel(float *sum, MatrixView left, const float *right,
                                              size_t width) {
    for (size_t column = 0; column < width; column += LANES) {
        size_t row = 0;
        for (; row + TILE_ROWS <= left.rows; row += TILE_ROWS)
            add_tile(sum + row * width + column, left.values + row * left.row_step, left,
                     right + column, width, TILE_ROWS);
        for (; row < left.rows; row++)
            add_tile(sum + row * width + column, left.values + row * left.row_step, left,
                     right + column, width, 1);
    }
}

void product_add(float *sum, MatrixView left, const float *right, size_t width) {
#ifdef __SANITIZE_ADDRESS__
    if (left.rows && left.columns && width) {
        size_t last = (left.rows - 1) * left.row_step + (left.columns - 1) * left.column_step;
        volatile float corners = *sum + sum[left.rows * width - 1] + *left.values +
                                 left.values[last] + *right + right[left.columns * width - 1];
        (void)corners;
    }
#endif
    product_kernel(sum, left, right, width);
}
