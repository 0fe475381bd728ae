/* Numbers pairs of ids in the order in which they first come: `PairTable t = {.arena = arena};`. */
#pragma once

#include "base/arena.h"

typedef struct {
    int32_t first, second;
} IdPair;

typedef struct {
    Arena *arena;
    LIST(IdPair) pairs;
    int32_t *slots; /* open addressing; a pair's number plus 1 */
    size_t slot_count;
} PairTable;

static inline IdPair pair_sorted(int32_t one, int32_t other) {
    return one < other ? (IdPair){one, other} : (IdPair){other, one};
}

/* The pair's number, which is new if the pair is. */
int pair_add(PairTable *table, IdPair pair);
/* -1 when it was never added. */
int pair_find(const PairTable *table, IdPair pair);
