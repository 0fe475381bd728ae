#include "model/network.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "model/product.h"

#include <string.h>

/* A run of this many cells stays in the first-level cache through its three products. */
enum { RUN_CELLS = 48, THREADED_CELLS = 4096 };

/* Only the cells above and below are set. */
static Tensor tensor_unset(int width, int height, int channels, Arena *arena) {
    Tensor tensor = {width, height, channels, NULL};
    size_t margin = ((size_t)width + 2) * channels, body = tensor_cells(tensor) * channels;
    tensor.values = NEW(arena, float, body + 2 * margin) + margin;
    memset(tensor.values - margin, 0, margin * sizeof(float));
    memset(tensor.values + body, 0, margin * sizeof(float));
    return tensor;
}

static void clear_row_ends(Tensor tensor) {
    for (int y = 0; y < tensor.height; y++)
        memset(tensor_cell(tensor, tensor.width, y), 0, tensor.channels * sizeof(float));
}

Tensor tensor_new(int width, int height, int channels, Arena *arena) {
    Tensor tensor = tensor_unset(width, height, channels, arena);
    memset(tensor.values, 0, tensor_cells(tensor) * channels * sizeof(float));
    return tensor;
}

KERNEL static void halve(Tensor whole, float factor, Tensor half) {
    int channels = whole.channels;
    for (int y = 0; y < half.height; y++)
        for (int x = 0; x < half.width; x++) {
            const float *upper = tensor_cell(whole, 2 * x, 2 * y);
            const float *lower = tensor_cell(whole, 2 * x, 2 * y + 1);
            float *out = tensor_cell(half, x, y);
#pragma omp simd
            for (int i = 0; i < channels; i++)
                out[i] =
                    factor * ((upper[i] + upper[i + channels]) + (lower[i] + lower[i + channels]));
        }
}

Tensor tensor_halved(Tensor tensor, float factor, Arena *arena) {
    Tensor half = tensor_unset(tensor.width / 2, tensor.height / 2, tensor.channels, arena);
    halve(tensor, factor, half);
    clear_row_ends(half);
    return half;
}

KERNEL static void add_doubled(Tensor base, Tensor half, float factor, Tensor sum) {
    for (int y = 0; y < base.height; y++)
        for (int x = 0; x < base.width; x++) {
            const float *fine = tensor_cell(base, x, y), *coarse = tensor_cell(half, x / 2, y / 2);
            float *out = tensor_cell(sum, x, y);
#pragma omp simd
            for (int i = 0; i < base.channels; i++)
                out[i] = fine[i] + factor * coarse[i];
        }
}

Tensor tensor_plus_doubled(Tensor base, Tensor half, float factor, Arena *arena) {
    Tensor sum = tensor_unset(base.width, base.height, base.channels, arena);
    add_doubled(base, half, factor, sum);
    clear_row_ends(sum);
    return sum;
}

KERNEL static void convolve_run(Tensor input, const float *weights, float leak, size_t first,
                                size_t count, Tensor output) {
    size_t window = 3 * (size_t)input.channels, outputs = output.channels;
    const float *biases = weights + 3 * window * outputs;
    float *sums = output.values + first * outputs;
    for (size_t start = 0; start < outputs; start += LANES)
        for (size_t cell = 0; cell < count; cell++)
            memcpy(sums + cell * outputs + start, biases + start, LANES * sizeof(float));
    for (int row = 0; row < 3; row++) {
        const float *corner = tensor_cell(input, -1, row - 1) + first * input.channels;
        product_add(sums, (MatrixView){corner, count, window, input.channels, 1},
                    weights + row * window * outputs, outputs);
    }
#pragma omp simd
    for (size_t i = 0; i < count * outputs; i++)
        sums[i] = MAX(sums[i], leak * sums[i]);
}

Tensor tensor_convolve(Tensor input, const float *weights, int outputs, float leak, Arena *arena) {
    Tensor output = tensor_unset(input.width, input.height, outputs, arena);
    size_t cells = tensor_cells(input);
#pragma omp parallel for if (cells >= THREADED_CELLS)
    for (size_t first = 0; first < cells; first += RUN_CELLS)
        convolve_run(input, weights, leak, first, MIN(RUN_CELLS, cells - first), output);
    clear_row_ends(output);
    return output;
}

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
        current =
            tensor_convolve(current, network->weights + network_offset(network, i), layer.outputs,
                            i + 1 < network->layer_count ? NETWORK_LEAK : 1, arena);
        activations->outputs[i] = current;
    }
    return current;
}

void network_save(const Network *network, Section section) {
    size_t count = network_offset(network, network->layer_count);
    section_put(section, "weights", (Array){ARRAY_F32, 1, {count}, network->weights});
}

bool network_load(Section section, Arena *arena, Network *network, Error *error) {
    size_t count = network_offset(network, network->layer_count);
    Array weights = {ARRAY_F32, 1, {count}, NULL};
    if (!section_get(section, "weights", &weights, error))
        return false;
    network->weights = NEW_COPY(arena, float, weights.data, count);
    return true;
}
