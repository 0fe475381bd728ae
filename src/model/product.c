/* A KERNEL cannot keep a tile in registers at every vector width, so each has its own shape. */
#include "model/product.h"

#include "base/simd.h"

#include <stdbool.h>

/* The sanitizers would make these loops a hundred times slower, so they see only the corners. */
#ifdef __SANITIZE_ADDRESS__
#define UNSANITIZED __attribute__((no_sanitize("address", "undefined")))
#else
#define UNSANITIZED
#endif

#ifdef __x86_64__
#include <immintrin.h>

#define NAMED(name) name##_avx512
#define TARGET __attribute__((target("avx512f")))
#define VECTOR_FLOATS 16
#define TILE_ROWS 8
#define MULTIPLY_ADD _mm512_fmadd_ps
#include "model/product_tiles.h"

#define NAMED(name) name##_avx2
#define TARGET __attribute__((target("avx2,fma")))
#define VECTOR_FLOATS 8
#define TILE_ROWS 6
#define MULTIPLY_ADD _mm256_fmadd_ps
#include "model/product_tiles.h"
#endif

#define NAMED(name) name##_baseline
#define TARGET
#define VECTOR_FLOATS 4
#ifdef __aarch64__
#include <arm_neon.h>
#define TILE_ROWS 6
#define MULTIPLY_ADD(a, b, c) vfmaq_f32(c, a, b)
#else
#define TILE_ROWS 2
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#endif
#include "model/product_tiles.h"

static void multiply(float *sum, const MatrixView *left, const float *right, size_t width,
                     bool adds) {
#ifdef __SANITIZE_ADDRESS__
    if (left->rows && left->columns && width) {
        size_t last = (left->rows - 1) * left->row_step + (left->columns - 1) * left->column_step;
        volatile float corners = *sum + sum[left->rows * width - 1] + *left->values +
                                 left->values[last] + *right + right[left->columns * width - 1];
        (void)corners;
    }
#endif
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        multiply_avx512(sum, left, right, width, adds);
    else if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        multiply_avx2(sum, left, right, width, adds);
    else
#endif
        multiply_baseline(sum, left, right, width, adds);
}

void product_set(float *sum, const MatrixView *left, const float *right, size_t width) {
    multiply(sum, left, right, width, false);
}

void product_add(float *sum, const MatrixView *left, const float *right, size_t width) {
    multiply(sum, left, right, width, true);
}
