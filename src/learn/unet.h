/* Training a U-net from random weights, by descent with Muon. */
#pragma once

#include "learn/descent.h"
#include "model/graph.h"

/* The functions get the context of the examples, and run on many threads at once. */
typedef struct {
    ExampleSource examples;
    Tensor (*input)(const void *context, const void *example, Arena *arena);
    /* Returns the loss, a mean over cells, and sets its derivative in `slope`, which is zeroed. */
    double (*loss)(const void *context, const void *example, Tensor output, Tensor slope,
                   Arena *scratch);
} UnetProblem;

/* Sets a layer's weights, but not its biases, by He's rule times `gain`: with 1, activations stay
 * near unit size. */
void layer_randomise(Layer layer, double gain, Random *random, float *weights);

/* Gives the network weights, in the arena. The settings' weight decay is not read. */
bool unet_train(Team *team, const UnetProblem *problem, DescentSettings settings, Arena *arena,
                Network *network, Error *error);
