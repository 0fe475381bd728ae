/* A linear layer with packed weights and, in training, a low-rank adapter (Hu and others, 2022):
 *
 *     output = input * weights + (input * down) * up + bias. */
#pragma once

#include "kernels/kernels.h"

enum { ADAPTER_RANK = LANES };

typedef struct {
    Packed weights;
    const float *bias;
    const float *smoothing; /* for bytes: what each input is multiplied by before it is rounded */
    Packed down, up;        /* zeroed without an adapter */
} Dense;

/* The left sides of a layer's products, which backpropagation needs again. */
typedef struct {
    Operand input, low_rank;
} DenseOperands;

/* Rounds `input` into `operands`, and sets or `adds` the adapter's term unless `output` has no
 * values. `low_rank` has room for ADAPTER_RANK floats a row. Returns the product that is left to
 * run. */
Multiplication dense_prepare(const Dense *dense, Matrix input, DenseOperands operands,
                             float *low_rank, bool adds, Matrix output);

/* After a `product` in bytes has run on `input`: adds what rounding took from the first row. Spoils
 * that row of the left side. `room` holds a row of `input`. */
void dense_refine_first_row(const Dense *dense, Matrix input, Multiplication product, float *room);
