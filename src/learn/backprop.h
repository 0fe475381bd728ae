/* The gradient of a loss with respect to a network's weights, by the chain rule. */
#pragma once

#include "model/network.h"

/* Each layer's weights turned half round, with inputs and outputs exchanged and no biases:
 * convolving with them carries a slope from a layer's output back to its input. */
const float *backprop_transpose(const Network *network, Arena *arena);

/* `slope` is the loss's derivative with respect to the last output of `activations`. Sets
 * `gradient`, which is laid out as the weights are. */
void backprop(const Network *network, const float *transposed, const Activations *activations,
              Tensor slope, float *gradient, Arena *scratch);
