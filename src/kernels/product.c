#include "kernels/product.h"

#include "kernels/kernels.h"

static void multiply(float *sum, const MatrixView *left, const float *right, size_t width,
                     bool adds) {
    kernels()->multiply(&(Multiplication){
        .left = {PRECISION_FLOAT, left->rows, left->columns, left->row_step, left->column_step,
                 (Word *)left->values, NULL},
        .right = {PRECISION_FLOAT, left->columns, width, LANES, width, .words = (Word *)right},
        .adds = adds,
        .result = matrix_over(sum, left->rows, width)});
}

void product_set(float *sum, const MatrixView *left, const float *right, size_t width) {
    multiply(sum, left, right, width, false);
}

void product_add(float *sum, const MatrixView *left, const float *right, size_t width) {
    multiply(sum, left, right, width, true);
}
