/* Small matrix products for prediction, which has no BLAS. Every sum runs in a fixed order, so a
 * row of the result depends neither on the CPU nor on the other rows. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* product = left x right: count x inner, by inner x width. `width` is a multiple of LANES. */
void matrix_multiply(const float *left, const float *right, size_t count, size_t inner,
                     size_t width, float *product);

/* dots[j * rows + i] = left[i] . right[j], for `rows` vectors on the left and `columns` on the
 * right, each of `dims` bytes, which is under 2^17. The right side should fit in the cache. */
void matrix_byte_dots(const int8_t *left, size_t rows, const int8_t *right, size_t columns,
                      size_t dims, int32_t *dots);
