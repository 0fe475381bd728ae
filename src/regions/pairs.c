#include "regions/pairs.h"

#include "base/numeric.h"

static int32_t *find_slot(const PairTable *table, IdPair pair) {
    uint64_t key = (uint64_t)(uint32_t)pair.first << 32 | (uint32_t)pair.second;
    for (size_t place = key * 0x9e3779b97f4a7c15U >> 32;; place++) {
        int32_t *slot = &table->slots[place & (table->slot_count - 1)];
        if (!*slot)
            return slot;
        IdPair held = table->pairs.items[*slot - 1];
        if (held.first == pair.first && held.second == pair.second)
            return slot;
    }
}

int pair_add(PairTable *table, IdPair pair) {
    if (2 * table->pairs.count >= table->slot_count) {
        table->slot_count = MAX(4 * table->slot_count, 1024);
        table->slots = NEW_ZERO(table->arena, int32_t, table->slot_count);
        for (size_t i = 0; i < table->pairs.count; i++)
            *find_slot(table, table->pairs.items[i]) = (int32_t)i + 1;
    }
    int32_t *slot = find_slot(table, pair);
    if (!*slot) {
        PUSH(table->arena, table->pairs, pair);
        *slot = (int32_t)table->pairs.count;
    }
    return *slot - 1;
}

int pair_find(const PairTable *table, IdPair pair) {
    return table->slot_count ? *find_slot(table, pair) - 1 : -1;
}
