/* Which ids a mask holds, and whether it is a mask at all. */
#pragma once

#include "image/image.h"

typedef struct {
    size_t size;
    uint64_t *bits;
} IdSet;

static inline bool id_set_has(IdSet set, int32_t id) {
    return (size_t)id < set.size && set.bits[id / 64] >> id % 64 & 1;
}

/* Fails for a mask with anti-aliased edges, or with more segments than the limit. */
bool mask_census(LabelMap mask, Arena *arena, IdSet *present, Error *error);
