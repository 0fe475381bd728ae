/* What oriented and dense SIFT share. */
#pragma once

#include "base/numeric.h"
#include "base/simd.h"
#include "features/sift.h"

/* atan2(dy, dx) in orientation bins, from 0 to SIFT_ORIENTATIONS, to a thousandth of one. */
static INLINE float sift_orientation(float dx, float dy) {
    float across = fabsf(dx), down = fabsf(dy);
    float slope = MIN(across, down) / (MAX(across, down) + 1e-30F), square = slope * slope;
    float bins =
        slope * (1.27224F + square * (-0.40892F + square * (0.18622F - square * 0.04964F)));
    bins = down > across ? 2 - bins : bins;
    bins = dx < 0 ? 4 - bins : bins;
    return dy < 0 ? 8 - bins : bins;
}

static INLINE float sift_inverse_length(const float *values) {
    float lanes[LANES] = {0};
    for (int start = 0; start < SIFT_DIMS; start += LANES) {
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] += values[start + lane] * values[start + lane];
    }
    float sum = sum_lanes(lanes);
    return sum > 1e-12F ? 1 / sqrtf(sum) : 0;
}

/* Changes `histogram` on the way. */
static INLINE void sift_normalise(float *restrict histogram, float *restrict descriptor) {
    float scale = sift_inverse_length(histogram);
    for (int i = 0; i < SIFT_DIMS; i++)
        histogram[i] = MIN(histogram[i] * scale, 0.2F);
    scale = sift_inverse_length(histogram);
    for (int i = 0; i < SIFT_DIMS; i++)
        descriptor[i] = histogram[i] * scale;
}
