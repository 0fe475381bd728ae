/* The matrix product behind convolutions. Each entry is summed in order, so the result does not
 * depend on the instruction set. */
#pragma once

#include <stddef.h>

/* Entry (i, k) is values[i * row_step + k * column_step]. Rows may overlap, which makes the
 * windows of an image a matrix without copying them. */
typedef struct {
    const float *values;
    size_t rows, columns, row_step, column_step;
} MatrixView;

/* sum += left * right. `right` and `sum` are dense, with `width` columns, a multiple of LANES. */
void product_add(float *sum, MatrixView left, const float *right, size_t width);
