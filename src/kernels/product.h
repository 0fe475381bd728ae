/* The product of floats that were not packed. Each entry is summed in order with fused
 * multiply-adds, so AVX2, AVX-512 and NEON give the same bits. An x86 CPU older than AVX2 rounds
 * differently. */
#pragma once

#include <stddef.h>

/* Entry (i, k) is values[i * row_step + k * column_step]. */
typedef struct {
    const float *values;
    size_t rows, columns, row_step, column_step;
} MatrixView;

/* `right` and `sum` are dense, with `width` columns, a multiple of LANES. */
typedef void Product(float *sum, const MatrixView *left, const float *right, size_t width);

Product product_set; /* sum = left * right */
Product product_add; /* sum += left * right */
