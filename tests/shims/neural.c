/* The encoder and its products, for tests and benchmarks. */
#include "shim.h"

#include "base/numeric.h"
#include "base/progress.h"
#include "model/transformer/pretrained.h"
#include "tasks/depth/enlarge.h"
#include "tasks/depth/neural/maps.h"
#include "train/neural/student.h"

#include <omp.h>
#include <string.h>

static bool open_encoder(const char *path, bool in_floats, Arena *arena, Encoder *encoder) {
    Error error;
    EncoderWeights weights;
    NeuralModel model;
    if (neural_model_read(path, arena, &(Section){0}, &model, &error)) {
        *encoder = model.encoder;
        return true;
    }
    if (!pretrained_read(path, arena, &weights, &error))
        return false;
    *encoder = encoder_pack(&weights, in_floats ? PRECISION_FLOAT : kernels()->real, arena);
    return true;
}

/* Of a neural model's encoder, or of an encoder's folder. Returns how many floats it wrote. */
double shim_encoder_features(const char *path, int in_floats, uint8_t *rgb, int width, int height,
                             float *features) {
    SCOPED Arena arena = {0};
    Encoder encoder;
    if (!open_encoder(path, in_floats, &arena, &encoder))
        return 0;
    Matrix found = encoder_forward(&encoder, (Image){width, height, rgb}, NULL, &arena);
    memcpy(features, found.values, found.rows * found.columns * sizeof *features);
    return (double)(found.rows * found.columns);
}

/* The best of `repeats`. */
double shim_encoder_seconds(const char *path, uint8_t *rgb, int width, int height, int threads,
                            int repeats) {
    SCOPED Arena arena = {0};
    Encoder encoder;
    if (!open_encoder(path, false, &arena, &encoder))
        return NAN;
    int usual = omp_get_max_threads();
    omp_set_num_threads(threads);
    double best = INFINITY;
    for (ArenaMark mark = arena_mark(&arena); repeats--; arena_rewind(&arena, mark)) {
        double began = clock_seconds();
        encoder_forward(&encoder, (Image){width, height, rgb}, NULL, &arena);
        best = fmin(best, clock_seconds() - began);
    }
    omp_set_num_threads(usual);
    return best;
}

/* The depth task on a decoded photograph, as the library runs it. The best of `repeats`. */
double shim_depth_seconds(const char *path, const void *jpeg, int size, int threads, int repeats) {
    SCOPED Arena arena = {0};
    Error error;
    Section model;
    const void *predictor;
    Cutout photo;
    if (!model_file_read(path, &arena, &model, &error) ||
        (section_has(model, "depth") && !section_find(model, "depth", &model, &error)) ||
        !DEPTH_TASK.load(model, &arena, &predictor, &error) ||
        !photo_decode((Bytes){jpeg, size}, 0, &arena, &photo, &error))
        return NAN;
    Query query = {photo.image, photo.image.width, photo.image.height, .void_id = NO_VOID};
    int usual = omp_get_max_threads();
    omp_set_num_threads(threads);
    double best = INFINITY;
    for (ArenaMark mark = arena_mark(&arena); repeats--; arena_rewind(&arena, mark)) {
        double began = clock_seconds();
        if (DEPTH_TASK.predict(predictor, &query, &arena, &(Prediction){0}, &error))
            best = fmin(best, clock_seconds() - began);
    }
    omp_set_num_threads(usual);
    return best;
}

/* The depth of `count` pictures of one size, end to end, from a model that kept its adapters, with
 * the encoder in floats and never rounded to bytes. */
double shim_unrounded_depths(const char *path, const char *folder, uint8_t *rgb, int count,
                             int width, int height, double focal, float *depths) {
    SCOPED Arena arena = {0};
    Error error;
    Section file, adapters;
    NeuralModel model;
    EncoderWeights weights;
    Array kept = {ARRAY_F32, 1, {ANY_SIZE}, NULL};
    if (!neural_model_read(path, &arena, &file, &model, &error) ||
        !pretrained_read(folder, &arena, &weights, &error) ||
        !section_find(file, "adapters", &adapters, &error) ||
        !section_get(adapters, "weights", &kept, &error))
        return 0;
    adapters_merge(kept.data, &weights, &arena);
    model.encoder = encoder_pack(&weights, PRECISION_FLOAT, &arena);
    size_t pixels = (size_t)width * height;
    ArenaMark mark = arena_mark(&arena);
    for (int i = 0; i < count; i++, arena_rewind(&arena, mark)) {
        Query query = {{width, height, rgb + 3 * pixels * i},
                       width,
                       height,
                       .camera = {focal, focal, .source = FOCAL_OPTION}};
        DepthEstimate estimate = neural_depth(neural_pass(&model, &query, &arena), &query);
        memcpy(depths + pixels * i, depth_enlarge(&estimate, &query, &arena).values,
               pixels * sizeof *depths);
    }
    return count;
}

/* Operations a second of one product, in bytes or in the CPU's real precision. With `narrows`, the
 * left side starts as floats. */
double shim_multiply_rate(int in_bytes, int rows, int depth, int columns, int narrows) {
    SCOPED Arena arena = {0};
    Precision precision = in_bytes ? PRECISION_BYTE : kernels()->real;
    Matrix left = matrix_zeroed(rows, depth, &arena);
    Multiplication job = {operand_new(precision, rows, depth, &arena),
                          packed_new(precision, depth, columns, &arena),
                          .result = matrix_new(rows, columns, &arena)};
    kernels()->narrow(left, NULL, job.left);
    double best = INFINITY;
    for (double began = clock_seconds(); clock_seconds() < began + 0.1;) {
        double now = clock_seconds();
        if (narrows)
            kernels()->narrow(left, NULL, job.left);
        kernels()->multiply(&job);
        best = fmin(best, clock_seconds() - now);
    }
    return 2. * rows * depth * columns / best;
}
