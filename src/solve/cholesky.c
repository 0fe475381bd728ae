#include "solve/cholesky.h"

#include "base/simd.h"

#include <math.h>

enum { DOUBLE_LANES = LANES / 2 };

static INLINE double inner(const double *a, const double *b, int count) {
    double lanes[DOUBLE_LANES] = {0}, rest = 0;
    int whole = count / DOUBLE_LANES * DOUBLE_LANES;
    for (int start = 0; start < whole; start += DOUBLE_LANES) {
#pragma omp simd
        for (int lane = 0; lane < DOUBLE_LANES; lane++)
            lanes[lane] += a[start + lane] * b[start + lane];
    }
    for (int i = whole; i < count; i++)
        rest += a[i] * b[i];
    return ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) +
           ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7])) + rest;
}

KERNEL static bool factor_kernel(double *matrix, int size) {
    for (int j = 0; j < size; j++) {
        double *pivot_row = matrix + (size_t)j * size;
        double pivot = pivot_row[j] - inner(pivot_row, pivot_row, j);
        if (!(pivot > 0))
            return false;
        pivot_row[j] = sqrt(pivot);
        double inverse = 1 / pivot_row[j];
        for (int i = j + 1; i < size; i++) {
            double *row = matrix + (size_t)i * size;
            row[j] = (row[j] - inner(row, pivot_row, j)) * inverse;
        }
    }
    return true;
}

bool cholesky_factor(double *matrix, int size) {
    return factor_kernel(matrix, size);
}

KERNEL static void solve_kernel(const double *factor, int size, double *restrict vector) {
    for (int i = 0; i < size; i++) {
        const double *row = factor + (size_t)i * size;
        vector[i] = (vector[i] - inner(row, vector, i)) / row[i];
    }
    for (int i = size - 1; i >= 0; i--) {
        const double *row = factor + (size_t)i * size;
        double solved = vector[i] /= row[i];
        for (int j = 0; j < i; j++)
            vector[j] -= solved * row[j];
    }
}

void cholesky_solve(const double *factor, int size, double *vector) {
    solve_kernel(factor, size, vector);
}
