#include "model/network.h"

#include "model/convolution.h"

size_t network_offset(const Network *network, int layer) {
    size_t offset = 0;
    for (int i = 0; i < layer; i++)
        offset += layer_rows(network->layers[i]) * network->layers[i].outputs;
    return offset;
}

Tensor network_forward(const Network *network, Tensor input, Activations *activations,
                       Arena *arena) {
    Tensor current = input;
    for (int i = 0; i < network->layer_count; i++) {
        Layer layer = network->layers[i];
        if (layer.entry == ENTRY_HALVED)
            current = tensor_halved(current, 0.25F, arena);
        else if (layer.entry == ENTRY_DOUBLED)
            current = tensor_plus_doubled(activations->outputs[layer.skip], current, 1, arena);
        activations->inputs[i] = current;
        current = convolve(current, network->weights + network_offset(network, i), layer.outputs,
                           i + 1 < network->layer_count ? NETWORK_LEAK : 1, arena);
        activations->outputs[i] = current;
    }
    return current;
}

void network_save(const Network *network, Section section) {
    size_t count = network_offset(network, network->layer_count);
    section_put(section, "weights", (Array){ARRAY_F32, 1, {count}, network->weights});
}

bool network_load(Section section, Network *network, Error *error) {
    size_t count = network_offset(network, network->layer_count);
    Array weights = {ARRAY_F32, 1, {count}, NULL};
    if (!section_get(section, "weights", &weights, error))
        return false;
    network->weights = weights.data;
    return true;
}
