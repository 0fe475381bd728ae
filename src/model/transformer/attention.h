/* Multi-head self-attention (Vaswani and others, 2017): softmax(Q K' / sqrt(d)) V for each head.
 * It takes a few queries at a time from scores to outputs, so the scores never leave the cache. */
#pragma once

#include "kernels/kernels.h"

typedef struct {
    Operand queries;
    Packed keys, values;
} AttentionHead;

typedef struct {
    int head_count;
    size_t tokens, head_width;
    AttentionHead *heads;
} Attention;

/* With bytes, the values are in the CPU's real precision: weights of seven bits would lose the
 * many faint ones. */
Attention attention_new(Precision precision, size_t tokens, int width, int heads, Arena *arena);

/* A head's queries (0), keys (1) or values (2) among the columns of `qkv`. */
static inline Matrix attention_part(const Attention *attention, Matrix qkv, int part, int head) {
    return matrix_columns(qkv, (part * attention->head_count + head) * attention->head_width,
                          attention->head_width);
}

/* Takes in the tokens that start at `first`, which is even. */
void attention_store(const Attention *attention, Matrix qkv, size_t first);

enum { ATTENTION_ROWS = 24 };

/* One thread's, for ATTENTION_ROWS queries. */
typedef struct {
    Matrix scores;
    Operand weights;
} AttentionRoom;

AttentionRoom attention_room(const Attention *attention, Arena *arena);

/* A head's weights for `count` <= ATTENTION_ROWS queries, once every token is stored. */
Operand attention_weights(const Attention *attention, int head, size_t first, size_t count,
                          AttentionRoom room);

/* All heads' outputs, side by side, for the queries that start at `first`. */
void attention_apply(const Attention *attention, size_t first, AttentionRoom room, Matrix outputs);
