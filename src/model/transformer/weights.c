#include "model/transformer/weights.h"

#include "base/numeric.h"
#include "base/random.h"

#include <string.h>

static const char *const LAYER_NAMES[BLOCK_LAYERS] = {"qkv", "projection", "expansion",
                                                      "contraction"};
/* The rows of a stored layer's "columns". */
enum { COLUMN_SCALES, COLUMN_SUMS, COLUMN_BIASES, COLUMN_KINDS };

static size_t position_count(EncoderShape shape) {
    return (size_t)shape.position_side * shape.position_side * shape.width;
}

static FloatLayer float_layer_new(size_t inputs, size_t outputs, Arena *arena) {
    return (FloatLayer){matrix_zeroed(outputs, inputs, arena), NEW_ZERO(arena, float, outputs)};
}

EncoderWeights encoder_weights_new(EncoderShape shape, Arena *arena) {
    EncoderWeights weights = {shape, float_layer_new(embedding_inputs(shape), shape.width, arena),
                              NEW_ZERO(arena, float, shape.width),
                              NEW_ZERO(arena, float, position_count(shape)),
                              arena_alloc(arena, shape.blocks, sizeof *weights.blocks)};
    for (int block = 0; block < shape.blocks; block++)
        for (BlockLayer layer = 0; layer < BLOCK_LAYERS; layer++)
            weights.blocks[block][layer] =
                float_layer_new(layer_inputs(shape, layer), layer_outputs(shape, layer), arena);
    return weights;
}

static uint64_t hash_layer(uint64_t hash, FloatLayer layer) {
    size_t bytes = layer.weights.rows * sizeof(float);
    return hash_bytes(hash_bytes(hash, layer.bias, bytes), layer.weights.values,
                      bytes * layer.weights.columns);
}

uint64_t encoder_weights_hash(const EncoderWeights *weights) {
    EncoderShape shape = weights->shape;
    uint64_t hash = hash_layer(hash_bytes(0, &shape, sizeof shape), weights->embedding);
    hash = hash_bytes(hash, weights->class_token, shape.width * sizeof(float));
    hash = hash_bytes(hash, weights->positions, position_count(shape) * sizeof(float));
    for (int i = 0; i < shape.blocks * BLOCK_LAYERS; i++)
        hash = hash_layer(hash, weights->blocks[i / BLOCK_LAYERS][i % BLOCK_LAYERS]);
    return hash;
}

static Dense pack_layer(FloatLayer layer, Precision precision, Arena *arena) {
    Dense dense = {packed_new(precision, layer.weights.columns, layer.weights.rows, arena),
                   .bias = layer.bias};
    kernels()->pack_columns(layer.weights, dense.weights, 0);
    return dense;
}

Encoder encoder_pack(const EncoderWeights *weights, Precision precision, Arena *arena) {
    Encoder encoder = {weights->shape, pack_layer(weights->embedding, precision, arena),
                       weights->class_token, weights->positions,
                       NEW(arena, Block, weights->shape.blocks)};
    for (int block = 0; block < encoder.shape.blocks; block++)
        for (BlockLayer layer = 0; layer < BLOCK_LAYERS; layer++)
            encoder.blocks[block].layers[layer] =
                pack_layer(weights->blocks[block][layer], precision, arena);
    return encoder;
}

size_t input_peak_count(EncoderShape shape) {
    return (size_t)shape.blocks * (3 * shape.width + shape.hidden);
}

/* The arrays of `count` layers of one shape. */
typedef struct {
    Array weights, columns, smoothing;
} StoredLayers;

static StoredLayers stored_layers(size_t count, size_t inputs, size_t outputs) {
    return (StoredLayers){
        {ARRAY_I8, 4, {count, outputs / LANES, inputs / 4, 4 * (size_t)LANES}, NULL},
        {ARRAY_F32, 3, {count, COLUMN_KINDS, outputs}, NULL},
        {ARRAY_F32, 2, {count, inputs}, NULL}};
}

static Dense stored_layer(const StoredLayers *stored, size_t index) {
    size_t inputs = stored->smoothing.shape[1], outputs = stored->columns.shape[2];
    float *columns = (float *)stored->columns.data + index * COLUMN_KINDS * outputs;
    Dense dense = {packed_over(PRECISION_BYTE, inputs, outputs,
                               (const int8_t *)stored->weights.data + index * inputs * outputs),
                   columns + COLUMN_BIASES * outputs,
                   .smoothing = (const float *)stored->smoothing.data + index * inputs};
    dense.weights.scales = columns + COLUMN_SCALES * outputs;
    dense.weights.sums = columns + COLUMN_SUMS * outputs;
    return dense;
}

static void choose_smoothing(Matrix weights, const float *peaks, float *smoothing) {
    const float least = 1e-6F;
    for (size_t k = 0; k < weights.columns; k++)
        smoothing[k] = least * least;
    for (size_t j = 0; j < weights.rows; j++) {
        const float *row = matrix_row(weights, j);
        /* Each output has a scale of its own, so only a weight's share of that counts. */
        float factor = 1 / (dot(row, row, weights.columns) + least * least);
        for (size_t k = 0; k < weights.columns; k++)
            smoothing[k] += row[k] * row[k] * factor;
    }
    /* A third of the way to equal ranges leaves less error than SmoothQuant's half. */
    for (size_t k = 0; k < weights.columns; k++)
        smoothing[k] = peaks ? cbrtf(smoothing[k] / MAX(peaks[k], 0.01F)) : 1;
}

static void quantise(FloatLayer layer, const float *peaks, Dense stored, Arena *scratch) {
    Matrix weights = layer.weights, row = matrix_new(1, weights.columns, scratch);
    choose_smoothing(weights, peaks, (float *)stored.smoothing);
    for (size_t j = 0; j < weights.rows; j++) {
        for (size_t k = 0; k < weights.columns; k++)
            row.values[k] = matrix_row(weights, j)[k] / stored.smoothing[k];
        kernels()->pack_columns(row, stored.weights, j);
    }
    memcpy((float *)stored.bias, layer.bias, weights.rows * sizeof(float));
}

/* `count` layers that lie BLOCK_LAYERS apart, and whose peaks lie `peak_step` apart. */
static void save_layers(const FloatLayer *layers, size_t count, const float *peaks,
                        size_t peak_step, Section section) {
    Arena *scratch = arena_child(section.set->arena);
    StoredLayers stored = stored_layers(count, layers->weights.columns, layers->weights.rows);
    stored.weights.data = NEW(scratch, char, array_bytes(&stored.weights));
    stored.columns.data = NEW(scratch, char, array_bytes(&stored.columns));
    stored.smoothing.data = NEW(scratch, char, array_bytes(&stored.smoothing));
    for (size_t i = 0; i < count; i++)
        quantise(layers[i * BLOCK_LAYERS], peaks ? peaks + i * peak_step : NULL,
                 stored_layer(&stored, i), scratch);
    section_put(section, "weights", stored.weights);
    section_put(section, "columns", stored.columns);
    section_put(section, "smoothing", stored.smoothing);
    arena_free(scratch);
}

static Array position_array(EncoderShape shape, const float *positions) {
    return (Array){
        ARRAY_F32, 3, {shape.position_side, shape.position_side, shape.width}, positions};
}

void encoder_save(const EncoderWeights *weights, const float *input_peaks, Section section) {
    EncoderShape shape = weights->shape;
    section_set(section, "{s:i, s:i, s:i, s:i, s:i, s:i, s:f}", "width", shape.width, "hidden",
                shape.hidden, "heads", shape.heads, "blocks", shape.blocks, "patch", shape.patch,
                "position_side", shape.position_side, "epsilon", (double)shape.epsilon);
    section_put(section, "class_token", (Array){ARRAY_F32, 1, {shape.width}, weights->class_token});
    section_put(section, "positions", position_array(shape, weights->positions));
    save_layers(&weights->embedding, 1, NULL, 0, section_add(section, "embedding"));
    for (BlockLayer layer = 0; layer < BLOCK_LAYERS; input_peaks += layer_inputs(shape, layer++))
        save_layers(&weights->blocks[0][layer], shape.blocks, input_peaks,
                    input_peak_count(shape) / shape.blocks,
                    section_add(section, LAYER_NAMES[layer]));
}

static bool load_layers(Section parent, const char *name, StoredLayers *stored, Error *error) {
    Section section;
    return section_find(parent, name, &section, error) &&
           section_get(section, "weights", &stored->weights, error) &&
           section_get(section, "columns", &stored->columns, error) &&
           section_get(section, "smoothing", &stored->smoothing, error);
}

bool encoder_load(Section section, Arena *arena, Encoder *encoder, Error *error) {
    EncoderShape shape;
    double epsilon;
    if (!json_fields(section.json, error, "{s:i, s:i, s:i, s:i, s:i, s:i, s:F}", "width",
                     &shape.width, "hidden", &shape.hidden, "heads", &shape.heads, "blocks",
                     &shape.blocks, "patch", &shape.patch, "position_side", &shape.position_side,
                     "epsilon", &epsilon))
        return false;
    shape.epsilon = (float)CLAMP(epsilon, 0, 1);
    if (!encoder_check_shape(shape, error))
        return false;
    Array class_token = {ARRAY_F32, 1, {shape.width}, NULL},
          positions = position_array(shape, NULL);
    StoredLayers stored = stored_layers(1, embedding_inputs(shape), shape.width);
    if (!section_get(section, "class_token", &class_token, error) ||
        !section_get(section, "positions", &positions, error) ||
        !load_layers(section, "embedding", &stored, error))
        return false;
    *encoder = (Encoder){shape, stored_layer(&stored, 0), class_token.data, positions.data,
                         NEW(arena, Block, shape.blocks)};
    for (BlockLayer layer = 0; layer < BLOCK_LAYERS; layer++) {
        stored =
            stored_layers(shape.blocks, layer_inputs(shape, layer), layer_outputs(shape, layer));
        if (!load_layers(section, LAYER_NAMES[layer], &stored, error))
            return false;
        for (int block = 0; block < shape.blocks; block++)
            encoder->blocks[block].layers[layer] = stored_layer(&stored, block);
    }
    return true;
}

static void unpack_layer(const Dense *dense, FloatLayer layer) {
    for (size_t j = 0; j < layer.weights.rows; j++) {
        float *row = matrix_row(layer.weights, j);
        packed_column(dense->weights, j, row);
        for (size_t k = 0; k < layer.weights.columns; k++)
            row[k] *= dense->smoothing[k];
        layer.bias[j] = dense->bias[j];
    }
}

EncoderWeights encoder_unpack(const Encoder *encoder, Arena *arena) {
    EncoderShape shape = encoder->shape;
    EncoderWeights weights = encoder_weights_new(shape, arena);
    memcpy(weights.class_token, encoder->class_token, shape.width * sizeof(float));
    memcpy(weights.positions, encoder->positions, position_count(shape) * sizeof(float));
    unpack_layer(&encoder->embedding, weights.embedding);
    for (int block = 0; block < shape.blocks; block++)
        for (BlockLayer layer = 0; layer < BLOCK_LAYERS; layer++)
            unpack_layer(&encoder->blocks[block].layers[layer], weights.blocks[block][layer]);
    return weights;
}
