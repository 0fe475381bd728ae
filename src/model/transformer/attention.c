#include "model/transformer/attention.h"

#include "base/numeric.h"

Attention attention_new(Precision precision, size_t tokens, int width, int heads, Arena *arena) {
    size_t head_width = width / heads;
    Precision real = real_precision(precision);
    Attention attention = {heads, tokens, head_width, NEW(arena, AttentionHead, heads)};
    for (int head = 0; head < heads; head++)
        attention.heads[head] = (AttentionHead){operand_new(precision, tokens, head_width, arena),
                                                packed_new(precision, head_width, tokens, arena),
                                                packed_new(real, tokens, head_width, arena)};
    return attention;
}

void attention_store(const Attention *attention, Matrix qkv, size_t first) {
    for (int i = 0; i < attention->head_count; i++) {
        const AttentionHead *head = &attention->heads[i];
        kernels()->narrow(attention_part(attention, qkv, 0, i), NULL,
                          operand_rows(head->queries, first, qkv.rows));
        kernels()->pack_columns(attention_part(attention, qkv, 1, i), head->keys, first);
        kernels()->pack_rows(attention_part(attention, qkv, 2, i), head->values, first);
    }
}

AttentionRoom attention_room(const Attention *attention, Arena *arena) {
    size_t columns = attention->heads->keys.columns;
    AttentionRoom room = {
        matrix_new(ATTENTION_ROWS, columns, arena),
        operand_new(attention->heads->values.precision, ATTENTION_ROWS, columns, arena)};
    room.weights.ranges = NEW(arena, RowRange, ATTENTION_ROWS);
    return room;
}

Operand attention_weights(const Attention *attention, int head, size_t first, size_t count,
                          AttentionRoom room) {
    const AttentionHead *own = &attention->heads[head];
    Matrix scores = matrix_rows(room.scores, 0, count);
    Operand weights = operand_rows(room.weights, 0, count);
    kernels()->multiply(
        &(Multiplication){operand_rows(own->queries, first, count), own->keys, .result = scores});
    kernels()->softmax(scores, attention->tokens, 1 / sqrtf((float)attention->head_width), weights);
    return weights;
}

void attention_apply(const Attention *attention, size_t first, AttentionRoom room, Matrix outputs) {
    for (int head = 0; head < attention->head_count; head++)
        for (size_t row = 0; row < outputs.rows; row += ATTENTION_ROWS) {
            size_t count = MIN(outputs.rows - row, (size_t)ATTENTION_ROWS);
            kernels()->multiply(&(Multiplication){
                attention_weights(attention, head, first + row, count, room),
                attention->heads[head].values,
                .result = attention_part(attention, matrix_rows(outputs, row, count), 0, head)});
        }
}
