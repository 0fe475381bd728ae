#include "model/linear.h"

#include "base/simd.h"

static bool get_floats(Section section, const char *name, Array wanted, const float **values,
                       Error *error) {
    if (!section_get(section, name, &wanted, error))
        return false;
    *values = wanted.data;
    return true;
}

bool linear_load(Section section, int dims, int outputs, Linear *linear, Error *error) {
    *linear = (Linear){.dims = dims, .outputs = outputs};
    Array columns = {ARRAY_F32, 1, {dims}, NULL};
    return get_floats(section, "mean", columns, &linear->mean, error) &&
           get_floats(section, "scale", columns, &linear->scale, error) &&
           get_floats(section, "weights", (Array){ARRAY_F32, 2, {outputs, dims}, NULL},
                      &linear->weights, error) &&
           get_floats(section, "bias", (Array){ARRAY_F32, 1, {outputs}, NULL}, &linear->bias,
                      error);
}

void linear_save(const Linear *linear, Section section) {
    size_t dims = linear->dims, outputs = linear->outputs;
    section_put(section, "mean", (Array){ARRAY_F32, 1, {dims}, linear->mean});
    section_put(section, "scale", (Array){ARRAY_F32, 1, {dims}, linear->scale});
    section_put(section, "weights", (Array){ARRAY_F32, 2, {outputs, dims}, linear->weights});
    section_put(section, "bias", (Array){ARRAY_F32, 1, {outputs}, linear->bias});
}

KERNEL static void standardise_kernel(const float *values, const float *mean, const float *scale,
                                      size_t count, float *restrict deviations) {
    for (size_t i = 0; i < count; i++)
        deviations[i] = standardised(values[i], mean[i], scale[i]);
}

void standardise(const float *values, const float *mean, const float *scale, size_t count,
                 float *deviations) {
    standardise_kernel(values, mean, scale, count, deviations);
}

void linear_predict(const Linear *linear, const float *rows, size_t count, float *scores) {
    enum { PIECE = 1024 };
    size_t dims = linear->dims, outputs = linear->outputs;
    for (size_t row = 0; row < count; row++, rows += dims, scores += outputs) {
        for (size_t k = 0; k < outputs; k++)
            scores[k] = linear->bias[k];
        for (size_t start = 0; start < dims; start += PIECE) {
            float deviations[PIECE];
            size_t length = MIN(dims - start, PIECE);
            standardise(rows + start, linear->mean + start, linear->scale + start, length,
                        deviations);
            for (size_t k = 0; k < outputs; k++)
                scores[k] += dot(linear->weights + k * dims + start, deviations, length);
        }
    }
}

Linear linear_rescaled(const Linear *linear, double slope, double offset, Arena *arena) {
    size_t count = (size_t)linear->outputs * linear->dims;
    float *weights = NEW(arena, float, count), *bias = NEW(arena, float, linear->outputs);
    for (size_t i = 0; i < count; i++)
        weights[i] = (float)(slope * linear->weights[i]);
    for (int k = 0; k < linear->outputs; k++)
        bias[k] = (float)(slope * linear->bias[k] + offset);
    return (Linear){linear->dims, linear->outputs, linear->mean, linear->scale, weights, bias};
}
