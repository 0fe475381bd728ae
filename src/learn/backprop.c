#include "learn/backprop.h"

#include "model/convolution.h"

#include <string.h>

Transposed backprop_transpose(const Network *network, Arena *arena) {
    const float **all = NEW(arena, const float *, network->layer_count);
    for (int i = 0; i < network->layer_count; i++) {
        Layer layer = network->layers[i];
        size_t taps = layer_taps(layer), inputs = layer.inputs, outputs = layer.outputs;
        float *from = (float *)network->weights + network_offset(network, i);
        Matrix to = matrix_new(taps * outputs + 1, inputs, arena);
        for (size_t tap = 0; tap < taps; tap++)
            matrix_transpose(
                matrix_over(from + (taps - 1 - tap) * inputs * outputs, inputs, outputs), inputs,
                outputs, matrix_rows(to, tap * outputs, outputs));
        memset(matrix_row(to, taps * outputs), 0, inputs * sizeof(float));
        all[i] = to.values;
    }
    return all;
}

Tensor node_slope(Graph *graph, Node *node) {
    Tensor value = node->value;
    if (!node->slope.values)
        node->slope = tensor_new(value.width, value.height, value.channels, graph->arena);
    return node->slope;
}

/* The node may keep and change `slope`. */
static void hand_back(Node *node, Tensor slope) {
    if (node->slope.values)
        add_scaled(node->slope.values, slope.values, 1, tensor_size(slope));
    else
        node->slope = slope;
}

KERNEL static void pass_rectifier(Tensor output, float leak, Tensor slope) {
    size_t count = tensor_size(output);
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        slope.values[i] *= output.values[i] > 0 ? 1 : leak;
}

static void pass_layer(Graph *graph, Node *node, Transposed transposed, float *gradient) {
    Layer layer = graph->network->layers[node->layer];
    bool is_pointwise = layer.entry == ENTRY_POINTWISE;
    Node *input = node->from[0];
    if (node->factor != 1)
        pass_rectifier(node->value, node->factor, node->slope);
    (is_pointwise ? pointwise_gradient : convolution_gradient)(
        input->value, node->slope, gradient + network_offset(graph->network, node->layer),
        graph->arena);
    if (input->kind != NODE_CONSTANT)
        hand_back(input, (is_pointwise ? convolve_pointwise : convolve)(
                             node->slope, transposed[node->layer], layer.inputs, 1, graph->arena));
}

void backprop(Graph *graph, Transposed transposed, float *gradient) {
    Arena *arena = graph->arena;
    memset(gradient, 0,
           network_offset(graph->network, graph->network->layer_count) * sizeof(float));
    for (Node *node = graph->last; node; node = node->previous) {
        Node *input = node->from[0], *coarse = node->from[1];
        Tensor slope = node->slope;
        if (!slope.values)
            continue;
        switch (node->kind) {
        case NODE_LAYER:
            pass_layer(graph, node, transposed, gradient);
            break;
        case NODE_POOLED:
            input->slope = tensor_plus_spread(node_slope(graph, input), slope, node->factor, arena);
            break;
        case NODE_SUM:
            hand_back(coarse,
                      tensor_pooled(slope, coarse->value.width, coarse->value.height, 1, arena));
            hand_back(input, slope);
            break;
        case NODE_INTERPOLATED:
            hand_back(input, tensor_interpolation_adjoint(slope, arena));
            break;
        case NODE_SHUFFLED:
            hand_back(input, tensor_unshuffled(slope, slope.width / input->value.width, arena));
            break;
        default:
            break;
        }
    }
}
