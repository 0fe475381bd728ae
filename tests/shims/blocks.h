/* Flat arrays as the blocks of rows that learners take. */
#pragma once

#include "base/arena.h"
#include "base/numeric.h"
#include "learn/rows.h"

/* All in fold 0. `whole.targets` and `whole.weights` may be NULL. */
static inline Rows cut_into_blocks(RowBlock whole, int dims, Arena *arena) {
    enum { BLOCK = 999 };
    LIST(RowBlock) blocks = {0};
    for (size_t at = 0; at < whole.count; at += BLOCK)
        PUSH(arena, blocks,
             (RowBlock){{at, 0},
                        MIN(BLOCK, whole.count - at),
                        whole.features + at * dims,
                        whole.targets ? whole.targets + at : NULL,
                        whole.weights ? whole.weights + at : NULL});
    return (Rows){blocks.items, blocks.count, dims};
}
