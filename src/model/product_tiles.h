/* The body of product.c, which includes it once for each instruction set, with these defined:
 * NAMED(name), TARGET, VECTOR_FLOATS, TILE_ROWS and MULTIPLY_ADD(vector, vector, vector). */

typedef float NAMED(Vector)
    __attribute__((vector_size(VECTOR_FLOATS * sizeof(float)), aligned(4), may_alias));

/* A tile of `rows` x LANES sums stays in registers. */
TARGET UNSANITIZED static INLINE void NAMED(tile)(float *sum, MatrixView left, const float *right,
                                                  size_t width, int rows, bool adds) {
    typedef NAMED(Vector) Vector;
    enum { ACROSS = LANES / VECTOR_FLOATS };
    Vector tile[TILE_ROWS * ACROSS];
#pragma GCC unroll 24
    for (int i = 0; i < rows * ACROSS; i++)
        tile[i] = adds ? ((Vector *)(sum + i / ACROSS * width))[i % ACROSS] : (Vector){0};
    for (size_t k = 0; k < left.columns; k++, left.values += left.column_step, right += width) {
#pragma GCC unroll 24
        for (int i = 0; i < rows * ACROSS; i++)
            tile[i] = MULTIPLY_ADD(left.values[i / ACROSS * left.row_step] - (Vector){0},
                                   ((const Vector *)right)[i % ACROSS], tile[i]);
    }
#pragma GCC unroll 24
    for (int i = 0; i < rows * ACROSS; i++)
        ((Vector *)(sum + i / ACROSS * width))[i % ACROSS] = tile[i];
}

/* Takes tiles of `rows` off the top of `left` and `sum` while they fit. */
TARGET UNSANITIZED static INLINE void
NAMED(tiles)(float **sum, MatrixView *left, const float *right, size_t width, int rows, bool adds) {
    for (; rows <= TILE_ROWS && left->rows >= (size_t)rows; left->rows -= rows) {
        NAMED(tile)(*sum, *left, right, width, rows, adds);
        *sum += rows * width;
        left->values += rows * left->row_step;
    }
}

TARGET UNSANITIZED static void NAMED(multiply)(float *sum, const MatrixView *left,
                                               const float *right, size_t width, bool adds) {
    for (size_t column = 0; column < width; column += LANES) {
        float *strip = sum + column;
        MatrixView rest = *left;
        NAMED(tiles)(&strip, &rest, right + column, width, TILE_ROWS, adds);
        NAMED(tiles)(&strip, &rest, right + column, width, 4, adds);
        NAMED(tiles)(&strip, &rest, right + column, width, 2, adds);
        NAMED(tiles)(&strip, &rest, right + column, width, 1, adds);
    }
}

#undef NAMED
#undef TARGET
#undef VECTOR_FLOATS
#undef TILE_ROWS
#undef MULTIPLY_ADD
