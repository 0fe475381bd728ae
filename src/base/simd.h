/* Plain loops that the compiler vectorises. Code written for an instruction set is in kernels/.
 *
 * A static function marked KERNEL is compiled for AVX-512, AVX2 and the baseline, and the loader
 * binds the best that the CPU has; on aarch64 the baseline is NEON. What a kernel calls must be
 * INLINE to share its instruction set. A kernel sums floats in LANES separate accumulators, never
 * with a reduction clause, so that its result does not depend on the vector width. */
#pragma once

#include <stddef.h>

#if !defined(__x86_64__) || defined(__SANITIZE_THREAD__) /* which starts after the loader binds */
#define KERNEL
#elif defined(__clang__)
#define KERNEL __attribute__((target_clones("avx512bw", "avx2", "default")))
#else
#define KERNEL __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#endif

#define INLINE inline __attribute__((always_inline))

enum { LANES = 16 };

static INLINE float sum_lanes(const float lanes[LANES]) {
    float quarter[4];
    for (int lane = 0; lane < 4; lane++)
        quarter[lane] = (lanes[lane] + lanes[lane + 8]) + (lanes[lane + 4] + lanes[lane + 12]);
    return (quarter[0] + quarter[2]) + (quarter[1] + quarter[3]);
}

float dot(const float *a, const float *b, size_t count);

/* sum += factor * values */
void add_scaled(float *sum, const float *values, float factor, size_t count);
