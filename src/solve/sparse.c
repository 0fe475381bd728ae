#include "solve/sparse.h"

#include "base/simd.h"

#include <limits.h>
#include <string.h>

/* L D L^T by columns, in the order of elimination. A column starts with its diagonal entry, which
 * holds 1 / D once factored, and its rows increase. */
struct SparseMatrix {
    int size, words;
    uint64_t *neighbours; /* a row of `words` for each unknown */
    int *order, *place;   /* the unknown at each step, and the step of each unknown */
    int *starts, *rows;
    double *values, *work;
    /* For each row, its entries left of the diagonal: their columns and slots. */
    int *row_starts, *row_columns, *row_slots;
};

static INLINE uint64_t *neighbours_of(const SparseMatrix *matrix, int unknown) {
    return matrix->neighbours + (size_t)unknown * matrix->words;
}

SparseMatrix *sparse_new(int size, Arena *arena) {
    SparseMatrix *matrix = NEW_ZERO(arena, SparseMatrix, 1);
    matrix->size = size;
    matrix->words = (size + 63) / 64;
    matrix->neighbours = NEW_ZERO(arena, uint64_t, (size_t)size * matrix->words);
    for (int i = 0; i < size; i++)
        sparse_allow(matrix, i, i);
    return matrix;
}

void sparse_allow(SparseMatrix *matrix, int row, int column) {
    neighbours_of(matrix, row)[column / 64] |= (uint64_t)1 << column % 64;
    neighbours_of(matrix, column)[row / 64] |= (uint64_t)1 << row % 64;
}

static INLINE int list_neighbours(const SparseMatrix *matrix, int unknown, int *list) {
    const uint64_t *words = neighbours_of(matrix, unknown);
    int count = 0;
    for (int word = 0; word < matrix->words; word++)
        for (uint64_t bits = words[word]; bits; bits &= bits - 1)
            list[count++] = 64 * word + __builtin_ctzll(bits);
    return count;
}

/* Leaves each unknown with the neighbours that it had when it was eliminated, itself included. */
KERNEL static void eliminate(SparseMatrix *matrix, int *degrees, int *list) {
    int size = matrix->size, words = matrix->words;
    for (int i = 0; i < size; i++)
        degrees[i] = list_neighbours(matrix, i, list);
    for (int step = 0; step < size; step++) {
        int least = INT_MAX, chosen = 0;
        for (int i = 0; i < size; i++)
            least = degrees[i] < least ? degrees[i] : least;
        while (degrees[chosen] != least)
            chosen++;
        matrix->order[step] = chosen;
        matrix->place[chosen] = step;
        matrix->starts[step + 1] = matrix->starts[step] + least;
        const uint64_t *clique = neighbours_of(matrix, chosen);
        list_neighbours(matrix, chosen, list);
        for (int i = 0; i < least; i++) {
            if (list[i] == chosen)
                continue;
            uint64_t *joined = neighbours_of(matrix, list[i]);
            int degree = -1;
            for (int word = 0; word < words; word++)
                degree += __builtin_popcountll(joined[word] |= clique[word]);
            joined[chosen / 64] &= ~((uint64_t)1 << chosen % 64);
            degrees[list[i]] = degree;
        }
        degrees[chosen] = INT_MAX;
    }
}

void sparse_plan(SparseMatrix *matrix, Arena *arena) {
    int size = matrix->size, *list = NEW(arena, int, size), *next = NEW(arena, int, size);
    matrix->order = NEW(arena, int, size);
    matrix->place = NEW(arena, int, size);
    matrix->starts = NEW_ZERO(arena, int, size + 1);
    eliminate(matrix, next, list);
    int entries = matrix->starts[size];
    matrix->rows = NEW(arena, int, entries);
    matrix->values = NEW(arena, double, entries);
    matrix->work = NEW(arena, double, 2 * size);
    matrix->row_columns = NEW(arena, int, entries);
    matrix->row_slots = NEW(arena, int, entries);
    int *row_starts = matrix->row_starts = NEW_ZERO(arena, int, size + 1);
    for (int column = 0; column < size; column++)
        for (int i = list_neighbours(matrix, matrix->order[column], list); i-- > 0;)
            row_starts[matrix->place[list[i]] + 1]++;
    for (int row = 0; row < size; row++) {
        next[row] = row_starts[row];
        row_starts[row + 1] += row_starts[row];
    }
    for (int column = 0; column < size; column++)
        for (int i = list_neighbours(matrix, matrix->order[column], list); i-- > 0;)
            matrix->row_columns[next[matrix->place[list[i]]]++] = column;
    memcpy(next, matrix->starts, size * sizeof *next);
    for (int row = 0; row < size; row++) {
        for (int i = row_starts[row]; i < row_starts[row + 1]; i++) {
            matrix->row_slots[i] = next[matrix->row_columns[i]]++;
            matrix->rows[matrix->row_slots[i]] = row;
        }
    }
}

double *sparse_clear(SparseMatrix *matrix) {
    return memset(matrix->values, 0, matrix->starts[matrix->size] * sizeof(double));
}

int sparse_slot(const SparseMatrix *matrix, int row, int column) {
    int a = matrix->place[row], b = matrix->place[column];
    int earlier = a < b ? a : b, later = a + b - earlier, slot = matrix->starts[earlier];
    for (int span = matrix->starts[earlier + 1] - slot; span > 1; span -= span / 2)
        slot += matrix->rows[slot + span / 2] <= later ? span / 2 : 0;
    return slot;
}

/* Whether entry i + 1 of a row starts the same run of rows as entry i. A column's rows are among
 * those of its first row's column, so it is enough to compare their counts. */
static INLINE bool shares_rows(const SparseMatrix *matrix, int i) {
    int column = matrix->row_columns[i], next = matrix->row_columns[i + 1];
    return matrix->rows[matrix->starts[column] + 1] == next &&
           matrix->starts[column + 1] - matrix->row_slots[i] ==
               matrix->starts[next + 1] - matrix->row_slots[i + 1];
}

/* Subtracts from `work` what the earlier columns owe to `column`. Columns that share their rows are
 * summed densely first, which spares most of the scattered writes. */
static INLINE void subtract_earlier(const SparseMatrix *matrix, int column, double *restrict sums) {
    const double *values = matrix->values;
    int last = matrix->row_starts[column + 1] - 1; /* the diagonal */
    bool pending = false;
    for (int i = matrix->row_starts[column]; i < last; i++) {
        int earlier = matrix->row_columns[i], slot = matrix->row_slots[i];
        int length = matrix->starts[earlier + 1] - slot;
        double factor = values[slot] * values[matrix->starts[earlier]];
        if (pending)
            for (int k = 0; k < length; k++)
                sums[k] += factor * values[slot + k];
        else
            for (int k = 0; k < length; k++)
                sums[k] = factor * values[slot + k];
        pending = i + 1 < last && shares_rows(matrix, i);
        for (int k = 0; !pending && k < length; k++)
            matrix->work[matrix->rows[slot + k]] -= sums[k];
    }
}

/* Entries below the diagonal are left multiplied by D. */
KERNEL static void factor_columns(const SparseMatrix *matrix, double *restrict sums) {
    for (int column = 0; column < matrix->size; column++) {
        int start = matrix->starts[column], end = matrix->starts[column + 1];
        double diagonal = matrix->values[start];
        for (int slot = start; slot < end; slot++)
            matrix->work[matrix->rows[slot]] = matrix->values[slot];
        subtract_earlier(matrix, column, sums);
        for (int slot = start; slot < end; slot++)
            matrix->values[slot] = matrix->work[matrix->rows[slot]];
        double pivot = matrix->values[start];
        matrix->values[start] = pivot > 1e-14 * diagonal ? 1 / pivot : 0;
    }
}

void sparse_factor(SparseMatrix *matrix) {
    factor_columns(matrix, matrix->work + matrix->size);
}

void sparse_solve(const SparseMatrix *matrix, double *vector) {
    double *work = matrix->work;
    const double *values = matrix->values;
    const int *starts = matrix->starts, *rows = matrix->rows;
    for (int step = 0; step < matrix->size; step++)
        work[step] = vector[matrix->order[step]];
    for (int column = 0; column < matrix->size; column++) {
        double solved = work[column] * values[starts[column]];
        for (int slot = starts[column] + 1; slot < starts[column + 1]; slot++)
            work[rows[slot]] -= solved * values[slot];
    }
    for (int column = matrix->size - 1; column >= 0; column--) {
        double sum = work[column];
        for (int slot = starts[column] + 1; slot < starts[column + 1]; slot++)
            sum -= values[slot] * work[rows[slot]];
        vector[matrix->order[column]] = work[column] = sum * values[starts[column]];
    }
}
