#include "base/simd.h"

KERNEL static float dot_kernel(const float *a, const float *b, size_t count) {
    float lanes[LANES] = {0};
    size_t whole = count / LANES * LANES;
    for (size_t start = 0; start < whole; start += LANES) {
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] += a[start + lane] * b[start + lane];
    }
    float rest = 0;
    for (size_t i = whole; i < count; i++)
        rest += a[i] * b[i];
    return sum_lanes(lanes) + rest;
}

float dot(const float *a, const float *b, size_t count) {
    return dot_kernel(a, b, count);
}

KERNEL static void add_scaled_kernel(float *restrict sum, const float *restrict values,
                                     float factor, size_t count) {
    for (size_t i = 0; i < count; i++)
        sum[i] += factor * values[i];
}

void add_scaled(float *sum, const float *values, float factor, size_t count) {
    add_scaled_kernel(sum, values, factor, count);
}
