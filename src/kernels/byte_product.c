#include "kernels/byte_product.h"

#include "base/numeric.h"
#include "base/simd.h"

enum { BYTE_TILE = 4 };

static INLINE void byte_tile(const int8_t *left, size_t rows, const int8_t *right, int columns,
                             size_t dims, size_t first, int32_t *dots) {
    const int8_t *tile[BYTE_TILE];
    int32_t sums[BYTE_TILE][BYTE_TILE] = {0};
    for (size_t i = 0; i < BYTE_TILE; i++)
        tile[i] = left + MIN(first + i, rows - 1) * dims;
    for (size_t k = 0; k < dims; k++)
        for (int j = 0; j < columns; j++)
            for (int i = 0; i < BYTE_TILE; i++)
                sums[j][i] += tile[i][k] * right[j * dims + k];
    for (int j = 0; j < columns; j++)
        for (size_t i = 0; i < MIN(BYTE_TILE, rows - first); i++)
            dots[j * rows + first + i] = sums[j][i];
}

KERNEL static void byte_dots(const int8_t *left, size_t rows, const int8_t *right, size_t columns,
                             size_t dims, int32_t *dots) {
    for (size_t first = 0; first < rows; first += BYTE_TILE) {
        size_t j = 0;
        for (; j + BYTE_TILE <= columns; j += BYTE_TILE)
            byte_tile(left, rows, right + j * dims, BYTE_TILE, dims, first, dots + j * rows);
        for (; j < columns; j++)
            byte_tile(left, rows, right + j * dims, 1, dims, first, dots + j * rows);
    }
}

void byte_product(const int8_t *left, size_t rows, const int8_t *right, size_t columns, size_t dims,
                  int32_t *dots) {
    byte_dots(left, rows, right, columns, dims, dots);
}
