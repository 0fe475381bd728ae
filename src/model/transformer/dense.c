#include "model/transformer/dense.h"

Multiplication dense_prepare(const Dense *dense, Matrix input, DenseOperands operands,
                             float *low_rank, bool adds, Matrix output) {
    kernels()->narrow(input, dense->smoothing, operands.input);
    if (dense->up.words) {
        Matrix low = matrix_over(low_rank, input.rows, ADAPTER_RANK);
        kernels()->multiply(&(Multiplication){operands.input, dense->down, .result = low});
        kernels()->narrow(low, NULL, operands.low_rank);
    }
    bool adapts = dense->up.words && output.values;
    if (adapts)
        kernels()->multiply(
            &(Multiplication){operands.low_rank, dense->up, .adds = adds, .result = output});
    return (Multiplication){operands.input, dense->weights, dense->bias, adds || adapts,
                            .result = output};
}

KERNEL static void find_remainders(const float *row, const float *smoothing, Operand rounded,
                                   float *remainders) {
    const uint8_t *bytes = (const uint8_t *)rounded.words;
    RowRange range = *rounded.ranges;
#pragma omp simd
    for (size_t k = 0; k < rounded.columns; k++)
        remainders[k] = row[k] * smoothing[k] - range.low - range.step * (float)bytes[k];
}

void dense_refine_first_row(const Dense *dense, Matrix input, Multiplication product, float *room) {
    product.left.rows = product.result.rows = 1;
    if (product.gelu) /* which must follow the whole sum */
        kernels()->multiply(&(Multiplication){product.left, product.right, .bias = product.bias,
                                              .result = product.result});
    find_remainders(input.values, dense->smoothing, product.left, room);
    kernels()->narrow(matrix_over(room, 1, input.columns), NULL, product.left);
    product.bias = NULL;
    product.adds = true;
    kernels()->multiply(&product);
}
