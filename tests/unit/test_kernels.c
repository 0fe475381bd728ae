/* Every table that this CPU can run, against sums in double precision. */
#include "kernels/kernels.h"
#include "unit.h"

#define FOR_EACH_TABLE(table)                                                                      \
    const Kernels *table;                                                                          \
    for (size_t index_ = 0; ((table) = kernels_available(index_)); index_++)

static Matrix random_matrix(size_t rows, size_t columns, Random *random, Arena *arena) {
    Matrix matrix = matrix_new(rows, columns + LANES, arena);
    for (size_t i = 0; i < rows * matrix.stride; i++)
        matrix.values[i] = (float)random_normal(random);
    return matrix_columns(matrix, 0, columns);
}

static double exact_dot(const float *a, const float *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

static double exact_gelu(double x) {
    return x * (1 + erf(x / M_SQRT2)) / 2;
}

/* For unit normal entries, in units of the root of the depth. */
static const double TOLERANCES[] = {
    [PRECISION_FLOAT] = 1e-4, [PRECISION_BFLOAT16] = 0.02, [PRECISION_BYTE] = 0.08};

static void check_product(const Kernels *table, Precision precision, Random *random, Arena *arena) {
    size_t rows = 1 + random_below(random, 30), columns = LANES * (1 + random_below(random, 8));
    size_t depth = LANES * (1 + random_below(random, 6));
    Matrix left = random_matrix(rows, depth, random, arena);
    Matrix right = random_matrix(columns, depth, random, arena);
    Matrix before = random_matrix(rows + 1, columns, random, arena);
    Matrix after = before;
    after.values = NEW_COPY(arena, float, before.values, before.rows *before.stride);
    Multiplication job = {
        .left = operand_new(precision, rows, depth, arena),
        .right = packed_new(precision, depth, columns, arena),
        .bias = random_below(random, 2) ? random_matrix(1, columns, random, arena).values : NULL,
        .adds = random_below(random, 2),
        .gelu = random_below(random, 2),
        .result = matrix_rows(after, 0, rows)};
    table->narrow(left, NULL, job.left);
    table->pack_columns(right, job.right, 0);
    table->multiply(&job);
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j < after.stride; j++) {
            double wanted = matrix_row(before, i)[j], tolerance = 0;
            if (i < rows && j < columns) {
                wanted = (job.adds ? wanted : 0) + (job.bias ? job.bias[j] : 0) +
                         exact_dot(matrix_row(left, i), matrix_row(right, j), depth);
                wanted = job.gelu ? exact_gelu(wanted) : wanted;
                tolerance = TOLERANCES[precision] * sqrt((double)depth);
            }
            assert_near(matrix_row(after, i)[j], wanted, tolerance);
        }
}

static void products_are_right_and_stay_within_their_result(void **state) {
    Random random = {1};
    FOR_EACH_TABLE(table) {
        Precision precisions[] = {PRECISION_FLOAT, table->real, PRECISION_BYTE};
        for (int trial = 0; trial < 60; trial++)
            check_product(table, precisions[trial % 3], &random, *state);
    }
}

/* -128 is where 16-bit sums of pairs would saturate, and sums of four overflow from 65 on. */
static int8_t testing_byte(int strip, Random *random) {
    static const int8_t CONSTANT[] = {-128, 64, 65, -64, -65};
    int reach = strip % 2 ? 80 : 128;
    if (strip < (int)COUNT_OF(CONSTANT))
        return CONSTANT[strip];
    return (int8_t)((int)random_below(random, 2 * (size_t)reach) - reach);
}

static void check_sums_of_bytes(int rows, Arena *arena) {
    enum { DEPTH = 116, COLUMNS = 9 * LANES };
    Random random = {2};
    Multiplication job = {.left = operand_new(PRECISION_BYTE, rows, DEPTH, arena),
                          .right = packed_new(PRECISION_BYTE, DEPTH, COLUMNS, arena),
                          .result = matrix_new(rows, COLUMNS, arena)};
    for (int i = 0; i < rows * DEPTH; i++)
        ((int8_t *)job.left.words)[i] = (int8_t)(i < DEPTH ? 127 : random_below(&random, 128));
    for (int i = 0; i < COLUMNS * DEPTH; i++)
        ((int8_t *)job.right.words)[i] = testing_byte(i / (LANES * DEPTH), &random);
    for (int i = 0; i < COLUMNS; i++)
        job.right.scales[i] = 1, job.left.ranges[i % rows] = (RowRange){1, 0};
    FOR_EACH_TABLE(table) {
        table->multiply(&job);
        for (int j = 0; j < COLUMNS; j++) {
            float column[DEPTH];
            packed_column(job.right, j, column);
            for (int i = 0; i < rows; i++) {
                double sum = 0;
                for (int k = 0; k < DEPTH; k++)
                    sum += column[k] * (float)((int8_t *)job.left.words)[i * DEPTH + k];
                assert_near(matrix_row(job.result, i)[j], sum, 0);
            }
        }
    }
}

/* AVX2 sums runs in 16 bits only for many rows. */
static void sums_of_bytes_are_exact(void **state) {
    check_sums_of_bytes(7, *state);
    check_sums_of_bytes(67, *state);
}

static void softmax_weighs_packed_rows(void **state) {
    Random random = {3};
    FOR_EACH_TABLE(table) {
        for (size_t count = 1; count < 70; count += 7) {
            size_t padded = round_up(count, LANES);
            Matrix scores = random_matrix(3, padded, &random, *state);
            Matrix values = random_matrix(count, LANES, &random, *state);
            double wanted[3] = {0};
            for (size_t i = 0; i < 3; i++) {
                double total = 0;
                for (size_t j = 0; j < count; j++) {
                    double weight = exp(3. * matrix_row(scores, i)[j]);
                    total += weight, wanted[i] += weight * matrix_row(values, j)[5];
                }
                wanted[i] /= total;
            }
            Multiplication job = {.left = operand_new(table->real, 3, padded, *state),
                                  .right = packed_new(table->real, count, LANES, *state),
                                  .result = matrix_new(3, LANES, *state)};
            job.left.ranges = NEW(*state, RowRange, 3);
            table->softmax(scores, count, 3, job.left);
            table->pack_rows(values, job.right, 0);
            table->multiply(&job);
            for (size_t i = 0; i < 3; i++)
                assert_near(matrix_row(job.result, i)[5], wanted[i], 4 * TOLERANCES[table->real]);
        }
    }
}

static void rows_are_standardised_and_transposed(void **state) {
    Random random = {4};
    Matrix from = random_matrix(7, 48, &random, *state), to = matrix_new(7, 48, *state);
    FOR_EACH_TABLE(table) {
        float factors[7];
        table->standardise(from, 0, to, factors);
        for (size_t i = 0; i < 7; i++) {
            const float *row = matrix_row(to, i), *given = matrix_row(from, i);
            double sum = 0;
            for (size_t j = 0; j < 48; j++)
                sum += row[j];
            assert_near(sum, 0, 1e-4);
            assert_near(exact_dot(row, row, 48), 48, 1e-3);
            assert_near(row[1] - row[0], (given[1] - given[0]) * factors[i], 1e-5);
        }
    }
    Matrix turned = matrix_zeroed(48, LANES, *state);
    matrix_transpose(from, 7, 46, turned);
    for (size_t i = 0; i < LANES; i++)
        for (size_t j = 0; j < 48; j++)
            assert_near(matrix_row(turned, j)[i], i < 7 && j < 46 ? matrix_row(from, i)[j] : 0, 0);
}

static void widening_undoes_narrowing(void **state) {
    Random random = {5};
    Matrix from = random_matrix(5, 48, &random, *state), to = matrix_new(5, 48, *state);
    FOR_EACH_TABLE(table) {
        Precision precisions[] = {PRECISION_FLOAT, table->real, PRECISION_BYTE};
        for (size_t k = 0; k < COUNT_OF(precisions); k++) {
            Operand rounded = operand_new(precisions[k], from.rows, from.columns, *state);
            table->narrow(from, NULL, rounded);
            table->widen(rounded, to);
            for (size_t i = 0; i < from.rows; i++)
                for (size_t j = 0; j < from.columns; j++)
                    assert_near(matrix_row(to, i)[j], matrix_row(from, i)[j],
                                TOLERANCES[precisions[k]] / 2);
        }
    }
}

static void a_stretch_is_its_formula_at_any_lengths(void **state) {
    Random random = {6};
    for (int trial = 0; trial < 100; trial++) {
        int from = LANES + 1 + (int)random_below(&random, 40),
            to = from + 1 + (int)random_below(&random, trial % 2 ? 3 : 200);
        int *first = NEW(*state, int, to);
        for (int i = 0; i < to; i++)
            first[i] = MIN(i * from / to, from - 2);
        const float *weights = random_matrix(1, 2 * (size_t)to, &random, *state).values;
        const float *line = NEW_COPY(*state, float, weights, from);
        float *result = NEW(*state, float, to);
        FOR_EACH_TABLE(table) {
            table->stretch(&(Stretch){from, to, first, weights}, line, result);
            for (int i = 0; i < to; i++)
                assert_near(result[i],
                            weights[i] * line[first[i]] + weights[to + i] * line[first[i] + 1], 0);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(products_are_right_and_stay_within_their_result),
        ARENA_TEST(sums_of_bytes_are_exact),
        ARENA_TEST(widening_undoes_narrowing),
        ARENA_TEST(a_stretch_is_its_formula_at_any_lengths),
        ARENA_TEST(softmax_weighs_packed_rows),
        ARENA_TEST(rows_are_standardised_and_transposed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
