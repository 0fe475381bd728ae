/* A pass through a network, written as plain calls. Each call computes its tensor at once and
 * records how, so that learn/backprop.h can retrace it. */
#pragma once

#include "model/network.h"

typedef enum {
    NODE_CONSTANT,
    NODE_INPUT, /* whose slope is wanted */
    NODE_LAYER,
    NODE_POOLED,
    NODE_SUM,
    NODE_INTERPOLATED,
    NODE_SHUFFLED,
} NodeKind;

typedef struct Node {
    NodeKind kind;
    Tensor value;
    struct Node *from[2], *previous;
    int layer;
    float factor; /* a layer's leak; a cell's weight in a pool */
    Tensor slope; /* of a loss, once backprop has reached it */
} Node;

/* The arena owns the nodes and their tensors. A pass runs a layer at most once. */
typedef struct {
    const Network *network;
    Arena *arena;
    Node *last;
} Graph;

Node *graph_constant(Graph *graph, Tensor value);
Node *graph_input(Graph *graph, Tensor value);

/* A layer's filter alone, and followed by a leaky rectifier. */
Node *graph_linear(Graph *graph, int layer, Node *input);
Node *graph_rectified(Graph *graph, int layer, Node *input);

/* As in tensor.h. */
Node *graph_halved(Graph *graph, Node *input);
Node *graph_sum(Graph *graph, Node *base, Node *coarse);
Node *graph_interpolated(Graph *graph, Node *input);
Node *graph_shuffled(Graph *graph, Node *input, int side);

/* The layers from `first` to `last` in turn, in the shape of a U (Ronneberger, Fischer and Brox,
 * 2015): down through halved resolutions and up again, adding on the way up what was seen on the
 * way down. Only the last is linear. The input's sides must bear every halving. */
Node *graph_unet(Graph *graph, int first, int last, Node *input);

/* The same through a whole network. */
Tensor unet_forward(const Network *network, Tensor input, Arena *arena);
