/* Extracted records on disk, for --cache and for checkpoints. A pack is one file of one pass's
 * records, each found by a key of its content, so any rank of any job may use it. Packs appear
 * whole and never change, and every record has a checksum. */
#pragma once

#include "train/job.h"

/* They differ so that clearing a checkpoint spares a cache in the same folder. */
#define CHECKPOINT_PACK_SUFFIX ".features"
#define CACHE_PACK_SUFFIX ".cached"

/* The packs of one pass. */
typedef struct {
    const char *folder, *suffix;
    uint64_t pass;
} PackSet;

typedef struct {
    uint64_t key, offset, checksum;
    uint64_t sizes[RECORD_PARTS];
} PackEntry;

typedef struct {
    const char *path; /* NULL when no pack has the record */
    PackEntry entry;
} PackedRecord;

typedef struct {
    uint64_t key;
    Record record;
} KeyedRecord;

bool pack_write(PackSet set, const KeyedRecord *records, size_t count, Error *error);

/* Where the records with these keys are. A damaged pack is reported and removed. */
const PackedRecord *pack_find(PackSet set, const uint64_t *keys, size_t count, Arena *arena);

/* False if the pack is gone, or is damaged, when it is reported and removed. Any thread may call
 * it.
 */
bool pack_read(const PackedRecord *packed, Arena *arena, Record *record);
