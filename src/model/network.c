#include "model/network.h"

size_t network_offset(const Network *network, int layer) {
    size_t offset = 0;
    for (int i = 0; i < layer; i++)
        offset += layer_rows(network->layers[i]) * network->layers[i].outputs;
    return offset;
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
