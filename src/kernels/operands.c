#include "kernels/operands.h"

#include "base/numeric.h"

#include <string.h>

Matrix matrix_new(size_t rows, size_t columns, Arena *arena) {
    return matrix_over(arena_alloc(arena, rows, columns * sizeof(float)), rows, columns);
}

Matrix matrix_zeroed(size_t rows, size_t columns, Arena *arena) {
    return matrix_over(arena_zeroed(arena, rows, columns * sizeof(float)), rows, columns);
}

typedef float Quad __attribute__((vector_size(4 * sizeof(float)), aligned(4), may_alias));

static INLINE void transpose_quads(const float *from, size_t from_stride, float *to,
                                   size_t to_stride) {
    Quad rows[4];
    for (size_t i = 0; i < 4; i++)
        rows[i] = *(const Quad *)(from + i * from_stride);
    for (int round = 0; round < 2; round++) {
        Quad a = rows[0], b = rows[1], c = rows[2], d = rows[3];
        rows[0] = (Quad){a[0], c[0], a[1], c[1]};
        rows[1] = (Quad){a[2], c[2], a[3], c[3]};
        rows[2] = (Quad){b[0], d[0], b[1], d[1]};
        rows[3] = (Quad){b[2], d[2], b[3], d[3]};
    }
    for (size_t i = 0; i < 4; i++)
        *(Quad *)(to + i * to_stride) = rows[i];
}

void matrix_transpose(Matrix from, size_t rows, size_t columns, Matrix to) {
    size_t whole_rows = rows / 4 * 4, whole_columns = columns / 4 * 4;
    for (size_t first = 0; first < whole_rows; first += LANES)
        for (size_t j = 0; j < whole_columns; j += 4)
            for (size_t i = first; i < MIN(first + LANES, whole_rows); i += 4)
                transpose_quads(matrix_row(from, i) + j, from.stride, matrix_row(to, j) + i,
                                to.stride);
    for (size_t i = 0; i < rows; i++)
        for (size_t j = i < whole_rows ? whole_columns : 0; j < columns; j++)
            matrix_row(to, j)[i] = matrix_row(from, i)[j];
}

Operand operand_in(OperandRoom room, Precision precision, size_t rows, size_t columns) {
    return (Operand){precision,
                     rows,
                     columns,
                     words_for(columns, precision),
                     1,
                     room.words,
                     precision == PRECISION_BYTE ? room.ranges : NULL};
}

OperandRoom operand_room(size_t rows, size_t columns, Arena *arena) {
    return (OperandRoom){arena_alloc(arena, rows, columns * sizeof(Word)),
                         NEW(arena, RowRange, rows)};
}

Operand operand_new(Precision precision, size_t rows, size_t columns, Arena *arena) {
    return operand_in(operand_room(rows, words_for(columns, precision), arena), precision, rows,
                      columns);
}

Packed packed_over(Precision precision, size_t entries, size_t columns, const void *words) {
    size_t depth = words_for(entries, precision);
    return (Packed){precision,     depth, round_up(columns, LANES),
                    depth * LANES, LANES, .words = (Word *)words};
}

Packed packed_new(Precision precision, size_t entries, size_t columns, Arena *arena) {
    Packed packed = packed_over(precision, entries, columns, NULL);
    packed.words = arena_zeroed(arena, packed.depth, packed.columns * sizeof(Word));
    if (precision == PRECISION_BYTE) {
        packed.scales = NEW_ZERO(arena, float, packed.columns);
        packed.sums = NEW_ZERO(arena, float, packed.columns);
    }
    return packed;
}

void packed_column(Packed packed, size_t column, float *values) {
    const Word *word = packed.words + column / LANES * packed.strip_step + column % LANES;
    for (size_t k = 0; k < packed.depth; k++, word += packed.word_step)
        for (size_t i = 0; i < sizeof *word; i++)
            *values++ = (float)((const int8_t *)word)[i] * packed.scales[column];
}
