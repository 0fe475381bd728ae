/* Region allocation. All memory belongs to an arena, and goes when the arena is reset or freed;
 * a reset keeps the pages, so an arena is also the workspace that is reused from image to image.
 *
 * Allocation never returns NULL. When memory runs out it unwinds to the innermost `guarded` call
 * of its thread, which returns an error. So an arena serves one thread at a time, and code inside
 * a bare OpenMP region does not allocate: it uses `parallel_for`, which guards each thread. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const void *data;
    size_t size;
} Bytes;

/* Where an arena gets its blocks, when not from the heap. `take` returns NULL on failure. */
typedef struct PageSource {
    void *(*take)(struct PageSource *source, size_t size);
    void (*give_back)(struct PageSource *source, void *pages, size_t size);
} PageSource;

typedef struct ArenaBlock ArenaBlock;
typedef struct ArenaCleanup ArenaCleanup;

/* A zeroed Arena is empty and ready. */
typedef struct {
    PageSource *source;
    ArenaBlock *newest, *spare;
    size_t used; /* of the newest block */
    size_t held; /* in all blocks */
    ArenaCleanup *cleanups;
} Arena;

typedef struct {
    ArenaBlock *block;
    size_t used;
    ArenaCleanup *cleanups;
} ArenaMark;

enum { ARENA_ALIGNMENT = 64 };

#define ARENA_RESULT __attribute__((returns_nonnull, warn_unused_result))
void *arena_alloc(Arena *arena, size_t count, size_t size) ARENA_RESULT;
void *arena_zeroed(Arena *arena, size_t count, size_t size) ARENA_RESULT;
void *arena_copy(Arena *arena, const void *data, size_t count, size_t size) ARENA_RESULT;
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2) ARENA_RESULT;

#define NEW(arena, Type, count) ((Type *)arena_alloc((arena), (count), sizeof(Type)))
#define NEW_ZERO(arena, Type, count) ((Type *)arena_zeroed((arena), (count), sizeof(Type)))
#define NEW_COPY(arena, Type, data, count)                                                         \
    ((Type *)arena_copy((arena), (data), (count), sizeof(Type)))

/* Ties another library's object to the arena: `release(object)` runs when the arena lets go. */
void arena_defer(Arena *arena, void (*release)(void *), void *object);

/* An arena that is freed with `parent`, but can be reset on its own or lent to another thread. */
Arena *arena_child(Arena *parent) ARENA_RESULT;

/* Rewinding to a mark drops what was allocated since. */
ArenaMark arena_mark(const Arena *arena);
void arena_rewind(Arena *arena, ArenaMark mark);
void arena_reset(Arena *arena);
void arena_free(Arena *arena);

/* `SCOPED Arena work = {0};` is freed at the end of its block, and at any return from it. */
#define SCOPED __attribute__((cleanup(arena_free)))

#define OUT_OF_MEMORY "out of memory"

/* Runs `work`, and turns running out of memory within it into an error. */
bool guarded(bool (*work)(void *context, Error *error), void *context, Error *error);
_Noreturn void out_of_memory(void);

/* A growing array: `LIST(int) ids = {0}; PUSH(arena, ids, 7);`. Growth moves the items. */
#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        __typeof__(Type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }
#define PUSH(arena, list, ...)                                                                     \
    do {                                                                                           \
        if ((list).count == (list).capacity)                                                       \
            (list).items =                                                                         \
                arena_grow((arena), (list).items, &(list).capacity, sizeof *(list).items);         \
        (list).items[(list).count] = (__VA_ARGS__);                                                \
        (list).count++;                                                                            \
    } while (0)
void *arena_grow(Arena *arena, const void *items, size_t *capacity, size_t size) ARENA_RESULT;
