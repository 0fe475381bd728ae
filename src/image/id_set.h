/* A set of segment ids, as bits. */
#pragma once

#include "base/arena.h"

typedef struct {
    size_t size; /* it can hold the ids below this */
    uint64_t *bits;
} IdSet;

static inline IdSet id_set_new(size_t size, Arena *arena) {
    return (IdSet){size, NEW_ZERO(arena, uint64_t, size / 64 + 1)};
}

static inline bool id_set_has(IdSet set, int32_t id) {
    return (size_t)id < set.size && set.bits[id / 64] >> id % 64 & 1;
}

/* Returns whether the id is new. */
static inline bool id_set_add(IdSet set, int32_t id) {
    bool had = id_set_has(set, id);
    set.bits[id / 64] |= (uint64_t)1 << id % 64;
    return !had;
}
