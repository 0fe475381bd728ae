/* The gradient of a loss with respect to a network's weights, by the chain rule. */
#pragma once

#include "model/graph.h"

/* For each layer, its weights turned half round, with inputs and outputs exchanged and no biases:
 * convolving with them carries a slope from the layer's output back to its input. */
typedef const float *const *Transposed;
Transposed backprop_transpose(const Network *network, Arena *arena);

/* The loss's derivative with respect to a node's value, for the loss to add to. It starts at zero.
 */
Tensor node_slope(Graph *graph, Node *node);

/* Carries the nodes' slopes back to the inputs, and sets `gradient`, which is laid out as the
 * weights are. An input that no slope reaches is left without one. */
void backprop(Graph *graph, Transposed transposed, float *gradient);
