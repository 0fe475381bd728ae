/* 3 x 3 convolutions, with zeros beyond the edge, by Winograd's minimal filtering (Lavin and Gray,
 * 2016). Each tile of 4 x 4 outputs is
 *
 *     A' [ sum over input channels of (G g G') * (B' d B) ] A,
 *
 * where g is the filter, d the 6 x 6 inputs around the tile, and * is taken entry by entry. So the
 * sums are 36 matrix products, with a quarter of the multiplications of the plain way.
 *
 * Weights are (3 x 3 x input channels + 1) x outputs, the biases last. */
#pragma once

#include "model/tensor.h"

/* Values under zero are multiplied by `leak`. The arena owns the result. */
Tensor convolve(Tensor input, const float *weights, int outputs, float leak, Arena *arena);

/* Sets a loss's `gradient` with respect to the weights, from its `slope` at the sums. */
void convolution_gradient(Tensor input, Tensor slope, float *gradient, Arena *scratch);

/* The same two for filters of a single cell, whose weights are (input channels + 1) x outputs. */
Tensor convolve_pointwise(Tensor input, const float *weights, int outputs, float leak,
                          Arena *arena);
void pointwise_gradient(Tensor input, Tensor slope, float *gradient, Arena *scratch);
