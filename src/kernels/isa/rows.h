/* The kernels that run along rows, for table.h. kernels.h says what each does. */
#pragma once

/* The largest byte of a left side. Only VNNI takes all eight bits: elsewhere two products must fit
 * a 16-bit sum, or both sides are signed. */
#if defined(HAS_BYTE_DOT) && defined(__x86_64__)
enum { BYTE_LEVELS = 255 };
#else
enum { BYTE_LEVELS = 127 };
#endif

/* Entries `column` onward of a row of an operand in a real precision. */
OPERATION void store_reals(Precision precision, Word *row, size_t column, Floats values) {
#ifdef HAS_BFLOAT16
    if (precision == PRECISION_BFLOAT16) {
        store_bfloat16(row + column / 2, values);
        return;
    }
#endif
    (void)precision;
    FLOATS_AT(row + column) = values;
}

OPERATION Floats load_reals(Precision precision, const Word *row, size_t column) {
#ifdef HAS_BFLOAT16
    if (precision == PRECISION_BFLOAT16)
        return load_bfloat16(row + column / 2);
#endif
    (void)precision;
    return FLOATS_AT(row + column);
}

OPERATION Floats smoothed(const float *row, const float *smoothing, size_t column) {
    Floats values = FLOATS_AT(row + column);
    if (smoothing)
        values *= FLOATS_AT(smoothing + column);
    return values;
}

OPERATION RowRange range_of(const float *row, const float *smoothing, size_t columns) {
    Floats low = smoothed(row, smoothing, columns - WIDTH), high = low;
    for (size_t j = 0; j + WIDTH < columns; j += 2 * (size_t)WIDTH) {
        Floats a = smoothed(row, smoothing, j), b = smoothed(row, smoothing, j + WIDTH);
        low = least(low, least(a, b));
        high = most(high, most(a, b));
    }
    float lowest = -most_of(-low);
    return (RowRange){MAX(most_of(high) - lowest, 1e-12F) * (1.F / BYTE_LEVELS), lowest};
}

/* Ranges are found for several rows before any is rounded, so that their latencies overlap. */
OPERATION void narrow_to_bytes(Matrix from, const float *smoothing, Operand to) {
    enum { TOGETHER = 4 };
    for (size_t first = 0; first < from.rows; first += TOGETHER) {
        size_t end = MIN(first + TOGETHER, from.rows);
        for (size_t i = first; i < end; i++)
            to.ranges[i] = range_of(matrix_row(from, i), smoothing, from.columns);
        for (size_t i = first; i < end; i++) {
            const float *row = matrix_row(from, i);
            int8_t *bytes = (int8_t *)(to.words + i * to.row_step);
            Floats factor = all(1 / to.ranges[i].step), low = all(to.ranges[i].low);
            for (size_t j = 0; j < from.columns; j += WIDTH)
                store_bytes(bytes + j, nearest_ints((smoothed(row, smoothing, j) - low) * factor));
        }
    }
}

ROUTINE void narrow(Matrix from, const float *smoothing, Operand to) {
    touch_matrix(from), touch_operand(to);
    if (to.precision == PRECISION_BYTE && smoothing)
        narrow_to_bytes(from, smoothing, to);
    else if (to.precision == PRECISION_BYTE)
        narrow_to_bytes(from, NULL, to);
    else
        for (size_t i = 0; i < from.rows; i++)
            for (size_t j = 0; j < from.columns; j += WIDTH)
                store_reals(to.precision, to.words + i * to.row_step, j,
                            FLOATS_AT(matrix_row(from, i) + j));
}

ROUTINE void widen(Operand from, Matrix to) {
    touch_operand(from), touch_matrix(to);
    for (size_t i = 0; i < from.rows; i++) {
        const Word *row = from.words + i * from.row_step;
        RowRange range = from.ranges ? from.ranges[i] : (RowRange){1, 0};
        if (from.precision == PRECISION_BYTE)
            for (size_t j = 0; j < from.columns; j += WIDTH)
                FLOATS_AT(matrix_row(to, i) + j) =
                    multiply_add(__builtin_convertvector(load_bytes(row + j / 4), Floats),
                                 all(range.step), all(range.low));
        else
            for (size_t j = 0; j < from.columns; j += WIDTH)
                FLOATS_AT(matrix_row(to, i) + j) = range.step * load_reals(from.precision, row, j);
    }
}

OPERATION float largest_size(const float *row, size_t columns) {
    Floats largest = all(1e-12F);
    for (size_t j = 0; j < columns; j += WIDTH)
        largest = most(largest, most(FLOATS_AT(row + j), -FLOATS_AT(row + j)));
    return most_of(largest);
}

OPERATION void pack_column(const float *row, size_t count, Precision precision, Packed to,
                           size_t column) {
    Word *word = to.words + column / LANES * to.strip_step + column % LANES;
    float scale = precision == PRECISION_BYTE ? largest_size(row, count) * (1.F / INT8_MAX) : 1;
    Floats factor = all(1 / scale);
    Ints sum = {0};
    for (size_t j = 0; j < count; j += WIDTH) {
        Word words[WIDTH];
        if (precision == PRECISION_BYTE) {
            Ints levels = nearest_ints(FLOATS_AT(row + j) * factor);
            store_bytes(words, levels);
            sum += levels;
        } else {
            store_reals(precision, words, 0, FLOATS_AT(row + j));
        }
        for (int k = 0; k < WIDTH >> precision; k++, word += to.word_step)
            *word = words[k];
    }
    if (precision == PRECISION_BYTE) {
        to.scales[column] = scale;
        to.sums[column] = scale * total_of(__builtin_convertvector(sum, Floats));
    }
}

ROUTINE void pack_columns(Matrix from, Packed to, size_t first) {
    touch_matrix(from);
    for (size_t i = 0; i < from.rows; i++)
        if (to.precision == PRECISION_BYTE)
            pack_column(matrix_row(from, i), from.columns, PRECISION_BYTE, to, first + i);
        else if (to.precision == PRECISION_BFLOAT16)
            pack_column(matrix_row(from, i), from.columns, PRECISION_BFLOAT16, to, first + i);
        else
            pack_column(matrix_row(from, i), from.columns, PRECISION_FLOAT, to, first + i);
}

ROUTINE void pack_rows(Matrix from, Packed to, size_t first) {
    touch_matrix(from);
    for (size_t i = 0; i < from.rows; i += 1U << to.precision) {
        Word *words = to.words + ((first + i) >> to.precision) * to.word_step;
        const float *row = matrix_row(from, i);
        for (size_t j = 0; j < from.columns; j += WIDTH) {
            Ints entries = INTS_AT(row + j);
#ifdef HAS_BFLOAT16
            if (to.precision == PRECISION_BFLOAT16) {
                Floats next = all(0);
                if (i + 1 < from.rows)
                    next = FLOATS_AT(row + from.stride + j);
                entries = pair_bfloat16(FLOATS_AT(row + j), next);
            }
#endif
            INTS_AT(words + j / LANES * to.strip_step + j % LANES) = entries;
        }
    }
}

ROUTINE void standardise(Matrix from, float epsilon, Matrix to, float *factors) {
    touch_matrix(from), touch_matrix(to);
    float share = 1.F / (float)from.columns;
    for (size_t i = 0; i < from.rows; i++) {
        const float *row = matrix_row(from, i);
        Floats sum = {0}, squares = {0};
        for (size_t j = 0; j < from.columns; j += WIDTH) {
            sum += FLOATS_AT(row + j);
            squares = multiply_add(FLOATS_AT(row + j), FLOATS_AT(row + j), squares);
        }
        float mean = total_of(sum) * share, variance = total_of(squares) * share - mean * mean;
        float factor = 1 / __builtin_sqrtf(MAX(variance, 0) + epsilon);
        for (size_t j = 0; j < from.columns; j += WIDTH)
            FLOATS_AT(matrix_row(to, i) + j) =
                multiply_add(FLOATS_AT(row + j), all(factor), all(-mean * factor));
        if (factors)
            factors[i] = factor;
    }
}

/* 2^x for x <= 0, to four digits. It stops short of the subnormal numbers, which are slow. */
OPERATION Floats power_of_two(Floats x) {
    x = most(x, all(-50));
    Floats rest = fraction_of(x);
    Floats series = multiply_add(rest, all(7.802422675e-02F), all(2.260675950e-01F));
    series = multiply_add(rest, series, all(6.958334023e-01F));
    return scale_by_power(multiply_add(rest, series, all(9.999252240e-01F)), x);
}

/* The division by a row's sum is left to the product that follows, as the row's step. */
OPERATION void softmax_in(Precision precision, Matrix scores, size_t count, float scale,
                          Operand to) {
    scale *= (float)M_LOG2E;
    for (size_t i = 0; i < scores.rows; i++)
        for (size_t j = count; j < scores.columns; j++)
            matrix_row(scores, i)[j] = -INFINITY;
    for (size_t i = 0; i < scores.rows; i++) {
        const float *row = matrix_row(scores, i);
        Floats high = FLOATS_AT(row + scores.columns - WIDTH);
        for (size_t j = 0; j + WIDTH < scores.columns; j += 2 * (size_t)WIDTH)
            high = most(high, most(FLOATS_AT(row + j), FLOATS_AT(row + j + WIDTH)));
        to.ranges[i].low = -scale * most_of(high);
    }
    for (size_t i = 0; i < scores.rows; i++) {
        const float *row = matrix_row(scores, i);
        Floats sum = {0}, shift = all(to.ranges[i].low);
        for (size_t j = 0; j < scores.columns; j += WIDTH) {
            Floats weights = power_of_two(multiply_add(FLOATS_AT(row + j), all(scale), shift));
            store_reals(precision, to.words + i * to.row_step, j, weights);
            sum += weights;
        }
        to.ranges[i] = (RowRange){1 / total_of(sum), 0};
    }
}

ROUTINE void softmax(Matrix scores, size_t count, float scale, Operand to) {
    touch_matrix(scores), touch_operand(to);
    if (to.precision == PRECISION_BFLOAT16)
        softmax_in(PRECISION_BFLOAT16, scores, count, scale, to);
    else
        softmax_in(PRECISION_FLOAT, scores, count, scale, to);
}

OPERATION Floats gelu_of(Floats x) {
    x = most(all(-GELU_REACH), x);
    Floats bounded = least(all(GELU_REACH), x), squared = bounded * bounded;
    Floats series = all(GELU_POLYNOMIAL[GELU_TERMS - 1]);
    UNROLLED
    for (int term = GELU_TERMS - 2; term >= 0; term--)
        series = multiply_add(series, squared, all(GELU_POLYNOMIAL[term]));
    return x * multiply_add(series, bounded, all(0.5F));
}

ROUTINE void gelu(Matrix from, Matrix to) {
    touch_matrix(from), touch_matrix(to);
    for (size_t i = 0; i < from.rows; i++)
        for (size_t j = 0; j < from.columns; j += WIDTH)
            FLOATS_AT(matrix_row(to, i) + j) = gelu_of(FLOATS_AT(matrix_row(from, i) + j));
}

/* A vector of results comes from one vector of the line, so it needs no gather. */
ROUTINE void stretch(const Stretch *plan, const float *line, float *result) {
    touch(line, plan->from - 1), touch(result, plan->to - 1);
    for (int next = 0; next < plan->to; next += WIDTH) {
        int i = MIN(next, plan->to - WIDTH), start = MIN(plan->first[i], plan->from - 1 - WIDTH);
        Ints places = INTS_AT(plan->first + i) - start;
        FLOATS_AT(result + i) =
            FLOATS_AT(plan->weights + i) * permuted(FLOATS_AT(line + start), places) +
            FLOATS_AT(plan->weights + plan->to + i) * permuted(FLOATS_AT(line + start + 1), places);
    }
}
