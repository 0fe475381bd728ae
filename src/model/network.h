/* A small convolutional network in the shape of a U (Ronneberger, Fischer and Brox, 2015): 3 x 3
 * convolutions with leaky rectifiers, down through halved resolutions and up again, adding on the
 * way up what was seen on the way down. learn/descent.h trains it. */
#pragma once

#include "data/model_file.h"
#include "model/tensor.h"

/* How a layer takes the output of the one before it. */
typedef enum { ENTRY_SAME, ENTRY_HALVED, ENTRY_DOUBLED } Entry;

typedef struct {
    int inputs, outputs;
    Entry entry;
    int skip; /* with ENTRY_DOUBLED, the layer whose output is added: one before a halving */
} Layer;

enum { NETWORK_MOST_LAYERS = 24 };
static const float NETWORK_LEAK = 0.0625F;

/* The last layer is linear. The input's sides must bear every halving without a remainder. */
typedef struct {
    int layer_count;
    const Layer *layers;
    const float *weights; /* each layer's in turn, as convolution.h lays them out */
} Network;

static inline size_t layer_rows(Layer layer) {
    return 9 * (size_t)layer.inputs + 1;
}

/* Where a layer's weights start; for `layer_count`, how many there are. */
size_t network_offset(const Network *network, int layer);

typedef struct {
    Tensor inputs[NETWORK_MOST_LAYERS], outputs[NETWORK_MOST_LAYERS];
} Activations;

/* Returns the last output. The arena owns all the activations. */
Tensor network_forward(const Network *network, Tensor input, Activations *activations,
                       Arena *arena);

void network_save(const Network *network, Section section);
/* Sets the weights of a network whose layers are given. They stay in the section. */
bool network_load(Section section, Network *network, Error *error);
