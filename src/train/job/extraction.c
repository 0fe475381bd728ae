#include "train/job/extraction.h"

#include <string.h>

static void mark_freed(void *extraction) {
    ((Extraction *)extraction)->is_freed = true;
}

Extraction *extraction_new(PackSet packs, size_t count, Arena *bulk, Arena *arena) {
    Extraction *extraction = NEW(arena, Extraction, 1);
    *extraction = (Extraction){.packs = packs,
                               .bulk = bulk,
                               .records = NEW_ZERO(bulk, Record, count),
                               .keys = NEW(bulk, uint64_t, count),
                               .fresh = NEW(bulk, size_t, count)};
    arena_defer(bulk, mark_freed, extraction);
    return extraction;
}

typedef struct {
    Arena *bulk;
    const Record *from;
    Record *to;
} Placing;

static bool find_room(void *context, Error *error) {
    (void)error;
    const Placing *placing = context;
    for (int part = 0; part < RECORD_PARTS; part++) {
        size_t size = placing->from->parts[part].size;
        placing->to->parts[part] = (Bytes){arena_alloc(placing->bulk, size, 1), size};
    }
    return true;
}

bool extraction_keep(Extraction *extraction, size_t sample, const Record *record, Error *error) {
    Record *kept = &extraction->records[sample];
    bool has_room;
#pragma omp critical(extraction)
    has_room = guarded(find_room, &(Placing){extraction->bulk, record, kept}, error);
    for (int part = 0; has_room && part < RECORD_PARTS; part++)
        if (kept->parts[part].size)
            memcpy((void *)kept->parts[part].data, record->parts[part].data,
                   kept->parts[part].size);
    return has_room;
}

void extraction_mark_unsaved(Extraction *extraction, size_t sample) {
#pragma omp critical(extraction)
    {
        extraction->fresh[extraction->fresh_count] = sample;
        extraction->fresh_count++;
    }
    for (int part = 0; part < RECORD_PARTS; part++)
        extraction->unsaved_bytes += extraction->records[sample].parts[part].size;
}

bool extraction_save(Extraction *extraction, Error *error) {
    size_t first = extraction->saved_count, count = extraction->fresh_count - first;
    extraction->unsaved_bytes = 0;
    if (!count || extraction->is_freed)
        return true;
    Arena arena = {0};
    KeyedRecord *records = NEW(&arena, KeyedRecord, count);
    for (size_t i = 0; i < count; i++) {
        size_t sample = extraction->fresh[first + i];
        records[i] = (KeyedRecord){extraction->keys[sample], extraction->records[sample]};
    }
    bool saved = pack_write(extraction->packs, records, count, error);
    arena_free(&arena);
    extraction->saved_count += saved ? count : 0;
    return saved;
}
