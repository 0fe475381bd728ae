/* Pages for bulk arenas within a bound on memory. Past a share of it they are files, which are
 * paged (base/paging.h) within a share of the room that the rest of the process leaves. */
#pragma once

#include "base/arena.h"
#include "base/ticker.h"

typedef struct {
    PageSource source;
    const char *folder;
    size_t limit, room; /* `room` is what may still be taken as plain memory */
    size_t other_files; /* resident bytes of the program and its libraries */
    size_t spilled, most_spilled;
    pthread_mutex_t lock;
    Ticker budgeter;
} Spill;

/* The arena owns it, and outlives every arena that uses it. */
Spill *spill_new(size_t limit, const char *folder, Arena *arena);
