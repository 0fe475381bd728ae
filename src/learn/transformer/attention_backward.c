#include "learn/transformer/attention_backward.h"

#include "base/numeric.h"
#include "model/transformer/attention.h"

/* The transpose of `matrix` as a left side, with zeros after its columns to fill the last word. */
static Operand operand_transposing(Matrix matrix, Precision precision, Arena *arena) {
    Operand operand = operand_new(precision, matrix.columns, round_up(matrix.rows, LANES), arena);
    ArenaMark mark = arena_mark(arena);
    Matrix turned = matrix_zeroed(operand.rows, operand.columns, arena);
    matrix_transpose(matrix, matrix.rows, matrix.columns, turned);
    kernels()->narrow(turned, NULL, operand);
    arena_rewind(arena, mark);
    return operand;
}

KERNEL static void softmax_backward(Matrix weights, float scale, Matrix slope) {
    for (size_t i = 0; i < slope.rows; i++) {
        const float *row = matrix_row(weights, i);
        float *slopes = matrix_row(slope, i), lanes[LANES] = {0};
        for (size_t j = 0; j < slope.columns; j += LANES) {
#pragma omp simd
            for (int lane = 0; lane < LANES; lane++)
                lanes[lane] += row[j + lane] * slopes[j + lane];
        }
        float mean = sum_lanes(lanes);
#pragma omp simd
        for (size_t j = 0; j < slope.columns; j++)
            slopes[j] = scale * row[j] * (slopes[j] - mean);
    }
}

/* What the heads use in turn. */
typedef struct {
    Attention attention; /* of one head */
    AttentionRoom room;
    Matrix qkv, weights, turned;
    Packed key_rows, value_columns, weight_rows, score_slope_rows;
    Operand output_slope, score_slope;
} Workspace;

static Workspace workspace_new(Precision precision, size_t tokens, size_t width, Arena *arena) {
    size_t padded = round_up(tokens, LANES);
    Attention attention = attention_new(precision, tokens, (int)width, 1, arena);
    return (Workspace){attention,
                       attention_room(&attention, arena),
                       matrix_new(tokens, 3 * width, arena),
                       matrix_new(ATTENTION_ROWS, padded, arena),
                       matrix_new(width, padded, arena),
                       packed_new(precision, tokens, width, arena),
                       packed_new(precision, width, tokens, arena),
                       packed_new(precision, tokens, tokens, arena),
                       packed_new(precision, tokens, tokens, arena),
                       operand_new(precision, tokens, width, arena),
                       operand_new(precision, ATTENTION_ROWS, padded, arena)};
}

/* Sets the slope at the queries, and keeps P and dS. */
static void pass_queries(const Workspace *work, Matrix query_slope) {
    const Kernels *table = kernels();
    for (size_t first = 0; first < query_slope.rows; first += ATTENTION_ROWS) {
        size_t count = MIN(query_slope.rows - first, (size_t)ATTENTION_ROWS);
        Matrix weights = matrix_rows(work->weights, 0, count),
               slope = matrix_rows(work->room.scores, 0, count);
        Operand rounded = operand_rows(work->score_slope, 0, count);
        table->widen(attention_weights(&work->attention, 0, first, count, work->room), weights);
        table->multiply(&(Multiplication){operand_rows(work->output_slope, first, count),
                                          work->value_columns, .result = slope});
        softmax_backward(weights, 1 / sqrtf((float)query_slope.columns), slope);
        table->pack_rows(weights, work->weight_rows, first);
        table->pack_rows(slope, work->score_slope_rows, first);
        table->narrow(slope, NULL, rounded);
        table->multiply(&(Multiplication){rounded, work->key_rows,
                                          .result = matrix_rows(query_slope, first, count)});
    }
}

/* result = square' * thin, as the transpose of thin' * square, which turns only thin matrices. */
static void multiply_transposed(const Workspace *work, Packed square, Matrix thin, Matrix result,
                                Arena *scratch) {
    ArenaMark mark = arena_mark(scratch);
    kernels()->multiply(&(Multiplication){operand_transposing(thin, square.precision, scratch),
                                          square, .result = work->turned});
    matrix_transpose(work->turned, result.columns, result.rows, result);
    arena_rewind(scratch, mark);
}

void attention_backward(Operand qkv, int heads, Matrix output_slope, Matrix qkv_slope,
                        Arena *scratch) {
    ArenaMark mark = arena_mark(scratch);
    size_t width = output_slope.columns / heads;
    Workspace work = workspace_new(qkv.precision, qkv.rows, width, scratch);
    for (int head = 0; head < heads; head++) {
        Matrix parts[3], slopes[3], outputs = matrix_columns(output_slope, head * width, width);
        for (int part = 0; part < 3; part++) {
            size_t first = (part * heads + head) * width;
            Operand stored = qkv;
            stored.words += words_for(first, qkv.precision), stored.columns = width;
            parts[part] = attention_part(&work.attention, work.qkv, part, 0);
            slopes[part] = matrix_columns(qkv_slope, first, width);
            kernels()->widen(stored, parts[part]);
        }
        attention_store(&work.attention, work.qkv, 0);
        kernels()->pack_rows(parts[1], work.key_rows, 0);
        kernels()->pack_columns(parts[2], work.value_columns, 0);
        kernels()->narrow(outputs, NULL, work.output_slope);
        pass_queries(&work, slopes[0]);
        multiply_transposed(&work, work.score_slope_rows, parts[0], slopes[1], scratch);
        multiply_transposed(&work, work.weight_rows, outputs, slopes[2], scratch);
    }
    arena_rewind(scratch, mark);
}
