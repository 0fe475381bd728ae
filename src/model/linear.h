/* A linear map of standardised features:
 *
 *     score[k] = bias[k] + sum_j weights[k][j] * clamp((x[j] - mean[j]) * scale[j])
 *
 * The clamp, to +-LINEAR_REACH, keeps one wild feature from deciding the answer. The arrays belong
 * to the learner's arena, or to the model file. */
#pragma once

#include "base/numeric.h"
#include "data/model_file.h"

enum { LINEAR_REACH = 12 };

typedef struct {
    int dims, outputs;
    const float *mean, *scale; /* dims */
    const float *weights;      /* outputs x dims */
    const float *bias;         /* outputs */
} Linear;

/* NaN counts as the mean. */
static inline float standardised(float value, float mean, float scale) {
    float deviation = (value - mean) * scale;
    return isnan(deviation) ? 0 : CLAMP(deviation, -LINEAR_REACH, LINEAR_REACH);
}

/* The same for one row, into memory that does not overlap it. */
void standardise(const float *values, const float *mean, const float *scale, size_t count,
                 float *deviations);

/* Checks that the map goes from `dims` features to `outputs` scores. */
bool linear_load(Section section, int dims, int outputs, Linear *linear, Error *error);
void linear_save(const Linear *linear, Section section);

/* `rows` is count x dims, and `scores` count x outputs. */
void linear_predict(const Linear *linear, const float *rows, size_t count, float *scores);

/* The map whose scores are slope * score + offset, as a calibration asks. */
Linear linear_rescaled(const Linear *linear, double slope, double offset, Arena *arena);
