#include "learn/optimiser.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "kernels/product.h"

#include <string.h>

static const float MOMENTUM = 0.9F;

/* Tiny moments are dropped before they become slow subnormal numbers. */
static INLINE float unless_tiny(float moment) {
    return fabsf(moment) > 1e-10F ? moment : 0;
}

/* Pushes every singular value of the matrix towards 1 by a quintic Newton-Schulz iteration, which
 * acts on the small Gram matrix: X <- X (a + b G + c G G), where G = X'X. */
static void orthogonalise(Update update, Arena *scratch) {
    enum { ROUNDS = 4 };
    float *matrix = update.direction;
    size_t rows = update.rows, width = update.columns, count = rows * width;
    float scale = 1 / (sqrtf(dot(matrix, matrix, count)) + 1e-12F);
    for (size_t i = 0; i < count; i++)
        matrix[i] *= scale;
    float *before = NEW(scratch, float, count);
    float *gram = NEW(scratch, float, width *width), *factor = NEW(scratch, float, width *width);
    for (int round = 0; round < ROUNDS; round++) {
        product_set(gram, &(MatrixView){matrix, width, rows, 1, width}, matrix, width);
        product_set(factor, &(MatrixView){gram, width, width, width, 1}, gram, width);
        for (size_t i = 0; i < width * width; i++)
            factor[i] = 2.0315F * factor[i] - 4.775F * gram[i];
        for (size_t i = 0; i < width; i++)
            factor[i * width + i] += 3.4445F;
        memcpy(before, matrix, count * sizeof *matrix);
        product_set(matrix, &(MatrixView){before, rows, width, width, 1}, factor, width);
    }
}

KERNEL static void look_ahead(Update update) {
    size_t count = update.rows * update.columns;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        float gradient = (float)update.gradient[i] / GRADIENT_ONE;
        update.moments[i] = unless_tiny(MOMENTUM * update.moments[i] + gradient);
        update.direction[i] = gradient + MOMENTUM * update.moments[i];
    }
}

static void advance_muon(Update update) {
    look_ahead(update);
}

const Optimiser MUON = {1, advance_muon, orthogonalise};

/* Each moment is a plain mean until it has seen enough steps, which removes its bias. */
KERNEL static void scale_by_moments(Update update) {
    size_t count = update.rows * update.columns;
    float *means = update.moments, *squares = means + count;
    float fresh = 1 / (float)(update.step + 1);
    float mean_rate = MAX(fresh, 1 - MOMENTUM), square_rate = MAX(fresh, 0.01F);
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        float gradient = (float)update.gradient[i] / GRADIENT_ONE;
        means[i] = unless_tiny(means[i] + mean_rate * (gradient - means[i]));
        squares[i] += square_rate * (gradient * gradient + 1e-14F - squares[i]);
        update.direction[i] = means[i] / sqrtf(squares[i]);
    }
}

static void advance_adam(Update update) {
    scale_by_moments(update);
}

const Optimiser ADAM = {2, advance_adam, NULL};
