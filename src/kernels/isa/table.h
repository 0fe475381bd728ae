/* The body of every table of kernels. A file for an instruction set defines
 *
 *     TABLE, NAME    the table's symbol, and its name in STRATA_ISA
 *     TARGET         the attribute that lets a function use the instructions
 *     VECTOR_HEADER  its vector types and operations
 *
 * and HAS_BYTE_DOT and HAS_BFLOAT16 if it has those products, and then includes this. */
#pragma once

#include "base/numeric.h"
#include "kernels/gelu.h"
#include "kernels/isa/searches.h"

#include <string.h>

/* The sanitizers would make these loops a hundred times slower, so they see only the ends. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define UNSANITIZED __attribute__((no_sanitize("address", "thread", "undefined")))
static void touch(const void *first, size_t offset_in_words) {
    volatile char ends = *(const char *)first + ((const char *)first)[4 * offset_in_words + 3];
    (void)ends;
}
#else
#define UNSANITIZED
#define touch(first, offset_in_words) ((void)0)
#endif

#define OPERATION TARGET UNSANITIZED static INLINE
#define ROUTINE TARGET UNSANITIZED static

#include VECTOR_HEADER

typedef Floats __attribute__((aligned(4), may_alias)) StoredFloats;
typedef Ints __attribute__((aligned(4), may_alias)) StoredInts;
#define FLOATS_AT(pointer) (*(StoredFloats *)(pointer))
#define INTS_AT(pointer) (*(StoredInts *)(pointer))
#define UNROLLED _Pragma("GCC unroll 24")

OPERATION Floats all(float value) {
    return value - (Floats){0};
}

OPERATION void touch_matrix(Matrix matrix) {
    if (matrix.rows && matrix.columns)
        touch(matrix.values, (matrix.rows - 1) * matrix.stride + matrix.columns - 1);
}

OPERATION void touch_operand(Operand operand) {
    if (operand.rows && operand.columns)
        touch(operand.words,
              (operand.rows - 1) * operand.row_step +
                  (words_for(operand.columns, operand.precision) - 1) * operand.word_step);
}

#include "kernels/isa/rows.h"
#include "kernels/isa/tiles.h"
#include "kernels/isa/winograd.h"

extern const Kernels TABLE;
const Kernels TABLE = {
    .name = NAME,
#ifdef HAS_BFLOAT16
    .real = PRECISION_BFLOAT16,
#else
    .real = PRECISION_FLOAT,
#endif
    .multiply = multiply,
    .narrow = narrow,
    .widen = widen,
    .pack_columns = pack_columns,
    .pack_rows = pack_rows,
    .standardise = standardise,
    .softmax = softmax,
    .gelu = gelu,
    .winograd = winograd,
    .stretch = stretch,
    .searches = &SEARCHES,
};
