/* Pages for bulk arenas within a bound on memory. Past a share of it they are files mapped into
 * memory, which a thread drops from the process as it nears the bound; the kernel keeps them on
 * disk, and brings them back when they are read. */
#pragma once

#include "base/arena.h"
#include "base/ticker.h"

typedef struct {
    void *pages;
    size_t size;
} SpilledBlock;

typedef struct {
    PageSource source;
    const char *folder;
    size_t limit, room; /* `room` is what may still be taken as plain memory */
    size_t spilled, most_spilled;
    pthread_mutex_t lock;
    SpilledBlock *blocks;
    size_t block_count;
    Ticker evictor;
} Spill;

/* The arena owns it, and outlives every arena that uses it. */
Spill *spill_new(size_t limit, const char *folder, Arena *arena);

size_t resident_bytes(void);
