/* Disjoint sets of the numbers from 0 to count - 1. A set's root is its lowest member. */
#pragma once

#include "base/arena.h"

static inline int32_t *sets_new(size_t count, Arena *arena) {
    int32_t *parents = NEW(arena, int32_t, count);
    for (size_t i = 0; i < count; i++)
        parents[i] = (int32_t)i;
    return parents;
}

static inline int32_t sets_root(int32_t *parents, int32_t member) {
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}

/* False when they were in one set already. */
static inline bool sets_join(int32_t *parents, int32_t one, int32_t other) {
    int32_t first = sets_root(parents, one), second = sets_root(parents, other);
    if (first < second)
        parents[second] = first;
    else
        parents[first] = second;
    return first != second;
}

/* Replaces each parent by the number of its set, from 0, and returns how many sets there are. */
static inline int sets_number(int32_t *parents, size_t count) {
    int sets = 0;
    for (size_t i = 0; i < count; i++)
        parents[i] = parents[i] == (int32_t)i ? sets++ : parents[parents[i]];
    return sets;
}
