#include "learn/unet.h"

#include "learn/backprop.h"

typedef struct {
    const UnetProblem *problem;
    const Network *network;
    Transposed transposed;
} Unet;

void layer_randomise(Layer layer, double gain, Random *random, float *weights) {
    size_t fan_in = layer_rows(layer) - 1;
    double spread = sqrt(2 / (double)fan_in) * gain;
    for (size_t i = 0; i < fan_in * layer.outputs; i++)
        weights[i] = (float)(spread * random_normal(random));
}

static void transpose(void *context, int64_t step, Arena *arena) {
    (void)step;
    Unet *unet = context;
    unet->transposed = backprop_transpose(unet->network, arena);
}

static double differentiate(void *context, const void *example, float *gradient, Arena *scratch) {
    const Unet *unet = context;
    const UnetProblem *problem = unet->problem;
    Graph graph = {unet->network, scratch, NULL};
    Node *input =
        graph_constant(&graph, problem->input(problem->examples.context, example, scratch));
    Node *output = graph_unet(&graph, 0, unet->network->layer_count - 1, input);
    double loss = problem->loss(problem->examples.context, example, output->value,
                                node_slope(&graph, output), scratch);
    backprop(&graph, unet->transposed, gradient);
    return loss;
}

bool unet_train(Team *team, const UnetProblem *problem, DescentSettings settings, Arena *arena,
                Network *network, Error *error) {
    int count = network->layer_count;
    float *weights = NEW_ZERO(arena, float, network_offset(network, count));
    WeightGroup *groups = NEW(arena, WeightGroup, count);
    Random random = {settings.seed};
    for (int i = 0; i < count; i++) {
        Layer layer = network->layers[i];
        layer_randomise(layer, i + 1 < count ? 1 : 0.1, &random,
                        weights + network_offset(network, i));
        groups[i] = (WeightGroup){layer_rows(layer), layer.outputs, &MUON, 1};
    }
    network->weights = weights;
    settings.weight_decay = 0.03F;
    Differentiable unet = {weights,   groups,        count, &(Unet){problem, network, NULL},
                           transpose, differentiate, NULL};
    return descent_train(team, &problem->examples, &unet, &settings, arena, error);
}
