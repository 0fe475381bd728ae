#include "train/neural/student.h"

#include "base/file.h"
#include "base/numeric.h"
#include "learn/transformer/encoder_backward.h"
#include "learn/unet.h"
#include "model/transformer/pretrained.h"

#include <string.h>

/* Of the heads, as multiples of the adapters' rate. */
static const float MUON_RATE = 4, ADAM_RATE = 0.25F;

/* The layers that give answers start near zero, and have no use for orthogonal steps. */
static bool answers(HeadLayer layer) {
    return layer == HEAD_GLOBALS || layer == HEAD_COARSE || layer == HEAD_SURFACE ||
           layer == HEAD_OUTLINES || layer == HEAD_CONTOURS;
}

static void start_heads(Student *student, Random *random) {
    const Network *heads = &student->model.heads;
    for (HeadLayer layer = 0; layer < HEAD_LAYERS; layer++) {
        double gain = answers(layer)                                          ? 0.02
                      : layer == HEAD_CONTEXT_OUT || layer == HEAD_SCENE_BIAS ? 0.3
                                                                              : 0.7;
        layer_randomise(heads->layers[layer], gain, random,
                        (float *)heads->weights + network_offset(heads, layer));
    }
}

Student student_new(EncoderWeights frozen, const float *heads, Precision precision, uint64_t seed,
                    Arena *arena) {
    Student student = {frozen, adapted_new(&frozen, precision, arena), .is_fresh = !heads};
    Network network = heads_network(frozen.shape.width, arena);
    size_t head_size = network_offset(&network, HEAD_LAYERS);
    student.size = student.adapted.size + head_size;
    student.weights = NEW_ZERO(arena, float, student.size);
    network.weights = student.weights + student.adapted.size;
    student.model = (NeuralModel){student.adapted.encoder, network, 0};
    Random random = {seed};
    adapters_start(&student.adapted, &random, student.weights);
    if (heads)
        memcpy(student.weights + student.adapted.size, heads, head_size * sizeof *heads);
    else
        start_heads(&student, &random);
    adapters_list(&student.adapted, &frozen, arena, &student.groups);
    for (HeadLayer index = 0; index < HEAD_LAYERS; index++) {
        Layer layer = network.layers[index];
        bool adam = answers(index) || index == HEAD_SCENE || index == HEAD_SCENE_BIAS;
        PUSH(arena, student.groups,
             (WeightGroup){layer_rows(layer), layer.outputs, adam ? &ADAM : &MUON,
                           adam ? ADAM_RATE : MUON_RATE});
    }
    return student;
}

bool neural_model_read(const char *path, Arena *arena, Section *file, NeuralModel *model,
                       Error *error) {
    if (path_is_folder(path))
        return fail(error,
                    "%s: is a folder, and an encoder alone has no trained heads: name a "
                    "neural model, or fine-tune one with `strata-train all`",
                    path);
    if (!model_file_read(path, arena, file, error))
        return false;
    if (!section_has(*file, "encoder"))
        return fail(error, "%s: is not a neural model, so training cannot use it", path);
    return neural_load(*file, arena, model, error) || fail_in(error, "%s", path);
}

static bool open_model(const char *path, uint64_t seed, Arena *arena, Student *student,
                       Error *error) {
    Arena *scratch = arena_child(arena);
    Section file;
    NeuralModel model;
    if (!neural_model_read(path, scratch, &file, &model, error))
        return false;
    *student = student_new(encoder_unpack(&model.encoder, arena), model.heads.weights,
                           PRECISION_BYTE, seed, arena);
    student->model.tokens = model.tokens;
    arena_free(scratch);
    return true;
}

bool student_open(const char *path, uint64_t seed, Arena *arena, Student *student, Error *error) {
    if (!path_is_folder(path))
        return open_model(path, seed, arena, student, error);
    EncoderWeights frozen;
    if (!pretrained_read(path, arena, &frozen, error))
        return false;
    *student = student_new(frozen, NULL, PRECISION_BYTE, seed, arena);
    return true;
}

float *student_biases(const Student *student, HeadLayer layer) {
    const Network *heads = &student->model.heads;
    return (float *)heads->weights + network_offset(heads, (int)layer + 1) -
           heads->layers[layer].outputs;
}

void student_prepare(Student *student, Arena *arena) {
    adapters_set(&student->adapted, student->weights, arena);
    student->transposed = backprop_transpose(&student->model.heads, arena);
}

void student_backward(const Student *student, NeuralPass *pass, const EncoderTrace *trace,
                      float *gradient) {
    Graph *graph = &pass->graph;
    backprop(graph, student->transposed, gradient + student->adapted.size);
    Tensor patches = node_slope(graph, pass->patches);
    const float *summary = node_slope(graph, pass->summary).values;
    Matrix slope = matrix_new(pass->features.rows, pass->features.columns, graph->arena);
    size_t width = student->frozen.shape.width;
    memset(slope.values, 0, slope.columns * sizeof(float));
    memcpy(matrix_row(slope, 1), patches.values, tensor_size(patches) * sizeof(float));
    Matrix last = matrix_columns(slope, slope.columns - width, width);
    memcpy(last.values, summary, width * sizeof(float));
    for (size_t i = 1; i < last.rows; i++)
        add_scaled(matrix_row(last, i), summary + width, 1 / (float)PIXELS(pass->grid), width);
    encoder_backward(&student->adapted, trace, pass->features, slope, gradient, graph->arena);
}

void student_save(Student *student, const float *input_peaks, Section model) {
    adapters_merge(student->weights, &student->frozen, model.set->arena);
    model_file_needs(model, MAPPED_FORMAT_VERSION);
    encoder_save(&student->frozen, input_peaks, section_add(model, "encoder"));
    Section heads = section_add(model, "heads");
    section_set(heads, "{s:i}", "tokens", student->model.tokens);
    network_save(&student->model.heads, heads);
}
