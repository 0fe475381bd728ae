/* The two sides of a matrix product, in three precisions.
 *
 * Both sides are made of 32-bit words that hold one float, two bfloat16s or four bytes along the
 * axis that is summed. So one micro-kernel serves every precision: it broadcasts a word of the left
 * and multiplies it into a vector of words of the right. */
#pragma once

#include "base/arena.h"
#include "base/simd.h"

/* The value is the base-2 logarithm of the entries in a word. */
typedef enum { PRECISION_FLOAT, PRECISION_BFLOAT16, PRECISION_BYTE } Precision;

typedef uint32_t __attribute__((may_alias)) Word;

static inline size_t words_for(size_t entries, Precision precision) {
    return (entries + (1U << precision) - 1) >> precision;
}

/* Floats in rows that lie `stride` apart. `columns` is a multiple of LANES. */
typedef struct {
    float *values;
    size_t rows, columns, stride;
} Matrix;

/* Its values are not set. */
Matrix matrix_new(size_t rows, size_t columns, Arena *arena);
Matrix matrix_zeroed(size_t rows, size_t columns, Arena *arena);

static inline float *matrix_row(Matrix matrix, size_t row) {
    return matrix.values + row * matrix.stride;
}

static inline Matrix matrix_rows(Matrix matrix, size_t first, size_t count) {
    return (Matrix){matrix_row(matrix, first), count, matrix.columns, matrix.stride};
}

static inline Matrix matrix_columns(Matrix matrix, size_t first, size_t count) {
    return (Matrix){matrix.values + first, matrix.rows, count, matrix.stride};
}

/* Rows without gaps. */
static inline Matrix matrix_over(float *values, size_t rows, size_t columns) {
    return (Matrix){values, rows, columns, columns};
}

/* Sets to[j][i] = from[i][j] for i < `rows` and j < `columns`. */
void matrix_transpose(Matrix from, size_t rows, size_t columns, Matrix to);

/* An entry stands for low + step * entry. */
typedef struct {
    float step, low;
} RowRange;

/* The left side. Word k of row i is words[i * row_step + k * word_step]. Bytes are unsigned. */
typedef struct {
    Precision precision;
    size_t rows, columns, row_step, word_step;
    Word *words;
    RowRange *ranges; /* of each row. Real precisions may have none, and never a `low` */
} Operand;

Operand operand_new(Precision precision, size_t rows, size_t columns, Arena *arena);

static inline Operand operand_rows(Operand operand, size_t first, size_t count) {
    operand.words += first * operand.row_step;
    operand.ranges = operand.ranges ? operand.ranges + first : NULL;
    operand.rows = count;
    return operand;
}

/* Memory that holds an operand of any precision, up to the size that it was made for. */
typedef struct {
    Word *words;
    RowRange *ranges;
} OperandRoom;

OperandRoom operand_room(size_t rows, size_t columns, Arena *arena);
Operand operand_in(OperandRoom room, Precision precision, size_t rows, size_t columns);

/* The right side, in strips of LANES columns, alike for every instruction set. Word k of column j
 * is words[j / LANES * strip_step + k * word_step + j % LANES]. */
typedef struct {
    Precision precision;
    size_t depth; /* in words */
    size_t columns, strip_step, word_step;
    Word *words;
    /* For bytes, which are signed: the worth of 1 in each column, and of the column's sum. */
    float *scales, *sums;
} Packed;

/* All zero, for `entries` along the sum. `columns` is rounded up to whole strips. */
Packed packed_new(Precision precision, size_t entries, size_t columns, Arena *arena);
/* Over words that are already packed. */
Packed packed_over(Precision precision, size_t entries, size_t columns, const void *words);

/* The floats that a column of bytes stands for. */
void packed_column(Packed packed, size_t column, float *values);

/* result = left * right, with what is set of the rest. The sum has at least one term. */
typedef struct {
    Operand left;
    Packed right;
    const float *bias; /* of each column */
    bool adds;         /* to what `result` holds */
    bool gelu;         /* applied last */
    Matrix result;
} Multiplication;
