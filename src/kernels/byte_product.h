/* Dot products of long vectors of bytes, which are exact. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* dots[j * rows + i] = left[i] . right[j], for `rows` vectors on the left and `columns` on the
 * right, each of `dims` bytes, which is under 2^17. The right side should fit in the cache. */
void byte_product(const int8_t *left, size_t rows, const int8_t *right, size_t columns, size_t dims,
                  int32_t *dots);
