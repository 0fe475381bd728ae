/* Pages for bulk arenas within a bound on memory. Past a share of it they are files mapped into
 * memory, which are dropped from the process as it nears the bound; the kernel keeps them on
 * disk, and brings them back when they are read. */
#pragma once

#include "base/parallel.h"
#include "base/ticker.h"

typedef struct {
    void *pages;
    size_t size;
} SpilledBlock;

typedef struct {
    PageSource source;
    const char *folder;
    size_t limit, room; /* `room` is what may still be taken as plain memory */
    size_t other_files; /* resident bytes of the program and its libraries */
    size_t spilled, most_spilled;
    bool maps_huge_pages;
    pthread_mutex_t lock;
    SpilledBlock *blocks;
    size_t block_count;
    int statm;
    Pacer pacer;
    Ticker evictor;
} Spill;

/* The arena owns it, and outlives every arena that uses it. */
Spill *spill_new(size_t limit, const char *folder, Arena *arena);
