/* A small convolutional network in the shape of a U (Ronneberger, Fischer and Brox, 2015): 3 x 3
 * convolutions with leaky rectifiers, down through halved resolutions and up again, adding on the
 * way up what was seen on the way down. learn/descent.h trains it. */
#pragma once

#include "data/model_file.h"

/* Cells of `channels` floats, a multiple of LANES. A zero cell follows each row, and zeros lie
 * above and below, so that a convolution is a matrix product over one long run of cells. */
typedef struct {
    int width, height, channels;
    float *values;
} Tensor;

/* All zero. */
Tensor tensor_new(int width, int height, int channels, Arena *arena);

static inline float *tensor_cell(Tensor tensor, int x, int y) {
    return tensor.values + ((ptrdiff_t)y * (tensor.width + 1) + x) * tensor.channels;
}

/* With the zero cell of each row. */
static inline size_t tensor_cells(Tensor tensor) {
    return (size_t)(tensor.width + 1) * (size_t)tensor.height;
}

/* `factor` times the sum of each 2 x 2 block. */
Tensor tensor_halved(Tensor tensor, float factor, Arena *arena);
/* `base` plus `factor` times `half`, each of whose cells covers 2 x 2. */
Tensor tensor_plus_doubled(Tensor base, Tensor half, float factor, Arena *arena);

/* `weights` is (3 x 3 x input channels + 1) x `outputs`, the biases last. Values under zero are
 * multiplied by `leak`. */
Tensor tensor_convolve(Tensor input, const float *weights, int outputs, float leak, Arena *arena);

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
    const float *weights; /* each layer's in turn */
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
/* Sets the weights of a network whose layers are given. */
bool network_load(Section section, Arena *arena, Network *network, Error *error);
