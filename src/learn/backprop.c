#include "learn/backprop.h"

#include "base/simd.h"
#include "model/convolution.h"

enum { TAPS = 9 };

static size_t transposed_size(Layer layer) {
    return (TAPS * (size_t)layer.outputs + 1) * layer.inputs;
}

static size_t transposed_offset(const Network *network, int layer) {
    size_t offset = 0;
    for (int i = 0; i < layer; i++)
        offset += transposed_size(network->layers[i]);
    return offset;
}

const float *backprop_transpose(const Network *network, Arena *arena) {
    float *all = NEW_ZERO(arena, float, transposed_offset(network, network->layer_count));
    for (int i = 1; i < network->layer_count; i++) {
        size_t inputs = network->layers[i].inputs, outputs = network->layers[i].outputs;
        const float *from = network->weights + network_offset(network, i);
        float *to = all + transposed_offset(network, i);
        for (size_t tap = 0; tap < TAPS; tap++)
            for (size_t out = 0; out < outputs; out++)
                for (size_t in = 0; in < inputs; in++)
                    *to++ = from[((TAPS - 1 - tap) * inputs + in) * outputs + out];
    }
    return all;
}

KERNEL static void pass_rectifier(Tensor output, Tensor slope) {
    size_t count = tensor_size(output);
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        slope.values[i] *= output.values[i] > 0 ? 1 : NETWORK_LEAK;
}

void backprop(const Network *network, const float *transposed, const Activations *activations,
              Tensor slope, float *gradient, Arena *scratch) {
    Tensor skipped[NETWORK_MOST_LAYERS] = {0};
    for (int i = network->layer_count - 1;; i--) {
        Layer layer = network->layers[i];
        convolution_gradient(activations->inputs[i], slope, gradient + network_offset(network, i),
                             scratch);
        if (i == 0)
            return;
        slope =
            convolve(slope, transposed + transposed_offset(network, i), layer.inputs, 1, scratch);
        if (layer.entry == ENTRY_DOUBLED) {
            skipped[layer.skip] = slope;
            slope = tensor_halved(slope, 1, scratch);
        } else if (layer.entry == ENTRY_HALVED) {
            Tensor base = skipped[i - 1];
            if (!base.values)
                base = tensor_new(2 * slope.width, 2 * slope.height, slope.channels, scratch);
            slope = tensor_plus_doubled(base, slope, 0.25F, scratch);
        }
        pass_rectifier(activations->outputs[i - 1], slope);
    }
}
