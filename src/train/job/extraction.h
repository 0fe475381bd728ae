/* The records of one pass on this rank, and which of them are not yet on disk. */
#pragma once

#include "train/job/pack.h"

#include <stdatomic.h>

typedef struct {
    PackSet packs;
    Arena *bulk;
    Record *records;
    uint64_t *keys;
    size_t *fresh; /* samples, as they were extracted */
    atomic_size_t fresh_count, unsaved_bytes;
    size_t saved_count;
    bool is_freed; /* the method has let go of `bulk` */
} Extraction;

/* It lives in `arena`, which outlasts `bulk`. The caller fills in the keys. */
Extraction *extraction_new(PackSet packs, size_t count, Arena *bulk, Arena *arena);

/* Copies a sample's record in. Any thread may call these two. */
bool extraction_keep(Extraction *extraction, size_t sample, const Record *record, Error *error);
void extraction_mark_unsaved(Extraction *extraction, size_t sample);

/* Not collective. */
bool extraction_save(Extraction *extraction, Error *error);
