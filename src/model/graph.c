#include "model/graph.h"

#include "model/convolution.h"

static const float LEAK = 0.0625F;

static Node *record(Graph *graph, Node node) {
    node.previous = graph->last;
    return graph->last = NEW_COPY(graph->arena, Node, &node, 1);
}

Node *graph_constant(Graph *graph, Tensor value) {
    return record(graph, (Node){NODE_CONSTANT, .value = value});
}

Node *graph_input(Graph *graph, Tensor value) {
    return record(graph, (Node){NODE_INPUT, .value = value});
}

static Node *apply_layer(Graph *graph, int index, Node *input, float leak) {
    Layer layer = graph->network->layers[index];
    const float *weights = graph->network->weights + network_offset(graph->network, index);
    Tensor value = (layer.entry == ENTRY_POINTWISE ? convolve_pointwise : convolve)(
        input->value, weights, layer.outputs, leak, graph->arena);
    return record(graph, (Node){NODE_LAYER, value, {input}, .layer = index, .factor = leak});
}

Node *graph_linear(Graph *graph, int layer, Node *input) {
    return apply_layer(graph, layer, input, 1);
}

Node *graph_rectified(Graph *graph, int layer, Node *input) {
    return apply_layer(graph, layer, input, LEAK);
}

Node *graph_halved(Graph *graph, Node *input) {
    Tensor whole = input->value;
    Tensor half = tensor_pooled(whole, whole.width / 2, whole.height / 2, 0.25F, graph->arena);
    return record(graph, (Node){NODE_POOLED, half, {input}, .factor = 0.25F});
}

Node *graph_sum(Graph *graph, Node *base, Node *coarse) {
    Tensor sum = tensor_plus_spread(base->value, coarse->value, 1, graph->arena);
    return record(graph, (Node){NODE_SUM, sum, .from = {base, coarse}});
}

Node *graph_interpolated(Graph *graph, Node *input) {
    Tensor doubled = tensor_interpolated(input->value, graph->arena);
    return record(graph, (Node){NODE_INTERPOLATED, doubled, .from = {input}});
}

Node *graph_shuffled(Graph *graph, Node *input, int side) {
    Tensor fine = tensor_shuffled(input->value, side, graph->arena);
    return record(graph, (Node){NODE_SHUFFLED, fine, .from = {input}});
}

Node *graph_unet(Graph *graph, int first, int last, Node *input) {
    Node **outputs = NEW(graph->arena, Node *, last + 1);
    for (int i = first; i <= last; i++) {
        Layer layer = graph->network->layers[i];
        if (layer.entry == ENTRY_HALVED)
            input = graph_halved(graph, input);
        else if (layer.entry == ENTRY_DOUBLED)
            input = graph_sum(graph, outputs[layer.skip], input);
        outputs[i] = input = apply_layer(graph, i, input, i < last ? LEAK : 1);
    }
    return input;
}

Tensor unet_forward(const Network *network, Tensor input, Arena *arena) {
    Graph graph = {network, arena, NULL};
    return graph_unet(&graph, 0, network->layer_count - 1, graph_constant(&graph, input))->value;
}
