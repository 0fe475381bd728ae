/* The layers of a small convolutional network. graph.h runs them, and learn/descent.h trains them.
 */
#pragma once

#include "data/model_file.h"
#include "model/tensor.h"

/* How a layer takes its input: 3 x 3 cells of it, of its half or of its double, or a single cell.
 */
typedef enum { ENTRY_SAME, ENTRY_HALVED, ENTRY_DOUBLED, ENTRY_POINTWISE } Entry;

typedef struct {
    int inputs, outputs;
    Entry entry;
    int skip; /* with ENTRY_DOUBLED, the layer whose output is added: one before a halving */
} Layer;

typedef struct {
    int layer_count;
    const Layer *layers;
    const float *weights; /* each layer's in turn, as convolution.h lays them out */
} Network;

static inline size_t layer_taps(Layer layer) {
    return layer.entry == ENTRY_POINTWISE ? 1 : 9;
}

static inline size_t layer_rows(Layer layer) {
    return layer_taps(layer) * (size_t)layer.inputs + 1;
}

/* Where a layer's weights start; for `layer_count`, how many there are. */
size_t network_offset(const Network *network, int layer);

void network_save(const Network *network, Section section);
/* Sets the weights of a network whose layers are given. They stay in the section. */
bool network_load(Section section, Network *network, Error *error);
