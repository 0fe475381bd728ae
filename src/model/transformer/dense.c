#include "model/transformer/dense.h"

Multiplication dense_prepare(const Dense *dense, Matrix input, DenseOperands operands,
                             float *low_rank, Matrix output) {
    kernels()->narrow(input, dense->smoothing, operands.input);
    if (dense->up.words) {
        Matrix low = matrix_over(low_rank, input.rows, ADAPTER_RANK);
        kernels()->multiply(&(Multiplication){operands.input, dense->down, .result = low});
        kernels()->narrow(low, NULL, operands.low_rank);
    }
    return (Multiplication){operands.input, dense->weights, operands.low_rank,
                            dense->up,      dense->bias,    .result = output};
}
