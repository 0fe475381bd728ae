#include "model/transformer/pretrained.h"

#include "base/file.h"
#include "base/input_limits.h"
#include "base/numeric.h"
#include "data/safetensors.h"

#include <string.h>

/* ImageNet's, in which DINOv2 was trained. */
static const double PIXEL_MEANS[3] = {0.485, 0.456, 0.406},
                    PIXEL_SPREADS[3] = {0.229, 0.224, 0.225};

bool pretrained_shape(Bytes config, Arena *arena, EncoderShape *shape, Error *error) {
    const json_t *json = json_parse(config, arena, error);
    const char *type, *activation = "gelu";
    if (!json || !json_fields(json, error, "{s:s}", "model_type", &type))
        return false;
    if (strcmp(type, "dinov2") != 0)
        return fail(error, "its architecture is '%s', but only 'dinov2' is supported", type);
    int side, channels = 3, gated = false, has_biases = true;
    double ratio = 4, epsilon = 1e-6;
    if (!json_fields(json, error, "{s:i, s:i, s:i, s:i, s:i, s?F, s?F, s?i, s?s, s?b, s?b}",
                     "hidden_size", &shape->width, "num_attention_heads", &shape->heads,
                     "num_hidden_layers", &shape->blocks, "patch_size", &shape->patch, "image_size",
                     &side, "mlp_ratio", &ratio, "layer_norm_eps", &epsilon, "num_channels",
                     &channels, "hidden_act", &activation, "use_swiglu_ffn", &gated, "qkv_bias",
                     &has_biases))
        return false;
    if (gated || !has_biases || channels != 3 || strcmp(activation, "gelu") != 0)
        return fail(error, "its architecture is unsupported: it has %s",
                    gated           ? "SwiGLU layers"
                    : !has_biases   ? "no qkv_bias"
                    : channels != 3 ? "other than three channels"
                                    : "an activation other than GELU");
    shape->hidden = (int)CLAMP(shape->width * ratio, 0, 1e9);
    shape->position_side = side / MAX(shape->patch, 1);
    shape->epsilon = (float)CLAMP(epsilon, 0, 1);
    return encoder_check_shape(*shape, error);
}

typedef struct {
    Safetensors file;
    EncoderShape shape;
    const char *prefix; /* of the tensors' names */
    Arena *scratch;
    Error *error;
} Reader;

static bool read_tensor(const Reader *reader, const char *module, const char *name, Array shape,
                        float *values) {
    return safetensors_read(reader->file,
                            arena_printf(reader->scratch, "%s%s.%s", reader->prefix, module, name),
                            shape, values, reader->error);
}

static bool read_vector(const Reader *reader, const char *module, const char *name, size_t size,
                        float **values) {
    *values = NEW(reader->scratch, float, size);
    return read_tensor(reader, module, name, (Array){.rank = 1, .shape = {size}}, *values);
}

static bool read_linear(const Reader *reader, const char *module, FloatLayer layer) {
    size_t outputs = layer.weights.rows;
    return read_tensor(reader, module, "weight",
                       (Array){.rank = 2, .shape = {outputs, layer.weights.columns}},
                       layer.weights.values) &&
           read_tensor(reader, module, "bias", (Array){.rank = 1, .shape = {outputs}}, layer.bias);
}

/* W (gain x + shift) + b = (W gain) x + (W shift + b) */
static bool fold_normalisation(const Reader *reader, const char *module, FloatLayer layer) {
    size_t inputs = layer.weights.columns;
    float *gains, *shifts;
    if (!read_vector(reader, module, "weight", inputs, &gains) ||
        !read_vector(reader, module, "bias", inputs, &shifts))
        return false;
    for (size_t j = 0; j < layer.weights.rows; j++) {
        float *row = matrix_row(layer.weights, j);
        layer.bias[j] += dot(row, shifts, inputs);
        for (size_t k = 0; k < inputs; k++)
            row[k] *= gains[k];
    }
    return true;
}

static bool fold_layer_scale(const Reader *reader, const char *module, FloatLayer layer) {
    float *gains;
    if (!read_vector(reader, module, "lambda1", layer.weights.rows, &gains))
        return false;
    for (size_t j = 0; j < layer.weights.rows; j++) {
        layer.bias[j] *= gains[j];
        for (size_t k = 0; k < layer.weights.columns; k++)
            matrix_row(layer.weights, j)[k] *= gains[j];
    }
    return true;
}

static bool read_block(const Reader *reader, FloatLayer *layers) {
    static const char *const PARTS[] = {"attention.attention.query", "attention.attention.key",
                                        "attention.attention.value"};
    size_t width = reader->shape.width;
    FloatLayer qkv = layers[QKV];
    for (size_t i = 0; i < COUNT_OF(PARTS); i++)
        if (!read_linear(
                reader, PARTS[i],
                (FloatLayer){matrix_rows(qkv.weights, i * width, width), qkv.bias + i * width}))
            return false;
    return fold_normalisation(reader, "norm1", qkv) &&
           read_linear(reader, "attention.output.dense", layers[PROJECTION]) &&
           fold_layer_scale(reader, "layer_scale1", layers[PROJECTION]) &&
           read_linear(reader, "mlp.fc1", layers[EXPANSION]) &&
           fold_normalisation(reader, "norm2", layers[EXPANSION]) &&
           read_linear(reader, "mlp.fc2", layers[CONTRACTION]) &&
           fold_layer_scale(reader, "layer_scale2", layers[CONTRACTION]);
}

/* From planes of standardised colour to interleaved bytes less 128. */
static void fold_pixels(const float *filters, size_t pixels, FloatLayer embedding) {
    for (size_t j = 0; j < embedding.weights.rows; j++) {
        double bias = embedding.bias[j];
        for (size_t channel = 0; channel < 3; channel++)
            for (size_t pixel = 0; pixel < pixels; pixel++) {
                double weight = *filters++ / PIXEL_SPREADS[channel];
                matrix_row(embedding.weights, j)[3 * pixel + channel] = (float)(weight / 255);
                bias += weight * (128. / 255 - PIXEL_MEANS[channel]);
            }
        embedding.bias[j] = (float)bias;
    }
}

static bool read_embeddings(const Reader *reader, EncoderWeights *weights) {
    size_t width = reader->shape.width, patch = reader->shape.patch;
    size_t places = (size_t)reader->shape.position_side * reader->shape.position_side;
    float *filters = NEW(reader->scratch, float, width * 3 * patch * patch);
    float *positions = NEW(reader->scratch, float, (1 + places) * width);
    const char *projection = "embeddings.patch_embeddings.projection";
    if (!read_tensor(reader, "embeddings", "cls_token", (Array){.rank = 3, .shape = {1, 1, width}},
                     weights->class_token) ||
        !read_tensor(reader, "embeddings", "position_embeddings",
                     (Array){.rank = 3, .shape = {1, 1 + places, width}}, positions) ||
        !read_tensor(reader, projection, "weight",
                     (Array){.rank = 4, .shape = {width, 3, patch, patch}}, filters) ||
        !read_tensor(reader, projection, "bias", (Array){.rank = 1, .shape = {width}},
                     weights->embedding.bias))
        return false;
    add_scaled(weights->class_token, positions, 1, width);
    memcpy(weights->positions, positions + width, places * width * sizeof(float));
    fold_pixels(filters, patch * patch, weights->embedding);
    return true;
}

bool pretrained_weights(Bytes safetensors, EncoderShape shape, Arena *arena,
                        EncoderWeights *weights, Error *error) {
    Reader reader = {.shape = shape, .prefix = "", .scratch = arena_child(arena), .error = error};
    if (!safetensors_open(safetensors, reader.scratch, &reader.file, error))
        return false;
    /* Before memory is spent on what config.json claims. */
    size_t needed =
        (size_t)shape.width * (shape.blocks * (4 * (size_t)shape.width + 2 * (size_t)shape.hidden) +
                               (size_t)shape.position_side * shape.position_side);
    if (safetensors.size < 2 * needed)
        return fail(error, "is too small to hold the encoder that config.json describes");
    *weights = encoder_weights_new(shape, arena);
    bool ok = read_embeddings(&reader, weights);
    for (int block = 0; ok && block < shape.blocks; block++) {
        reader.prefix = arena_printf(reader.scratch, "encoder.layer.%d.", block);
        ok = read_block(&reader, weights->blocks[block]);
    }
    arena_free(reader.scratch);
    return ok;
}

bool pretrained_read(const char *folder, Arena *arena, EncoderWeights *weights, Error *error) {
    Arena *scratch = arena_child(arena);
    const char *config_path = arena_printf(scratch, "%s/config.json", folder);
    const char *tensor_path = arena_printf(scratch, "%s/model.safetensors", folder);
    Bytes config, tensors;
    EncoderShape shape;
    bool ok =
        file_read(config_path, LIMIT_JSON_BYTES, scratch, &config, error) &&
        (pretrained_shape(config, scratch, &shape, error) || fail_in(error, "%s", config_path)) &&
        file_map(tensor_path, LIMIT_ENCODER_BYTES, scratch, &tensors, error) &&
        (pretrained_weights(tensors, shape, arena, weights, error) ||
         fail_in(error, "%s", tensor_path));
    arena_free(scratch);
    return ok;
}
