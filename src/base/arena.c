#include "base/arena.h"

#include "base/numeric.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Under AddressSanitizer each allocation is fenced, so that overruns within a block are caught. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { FENCE = ARENA_ALIGNMENT };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
enum { FENCE = 0 };
#endif

enum { SMALLEST_BLOCK = 1 << 16, HUGE_PAGE = 1 << 21, LARGEST_SHARED_BLOCK = 1 << 24 };

struct ArenaBlock {
    _Alignas(ARENA_ALIGNMENT) ArenaBlock *older;
    size_t size; /* this header included */
};

struct ArenaCleanup {
    ArenaCleanup *older;
    void (*release)(void *);
    void *object;
};

static _Thread_local jmp_buf *innermost_guard;

bool guarded(bool (*work)(void *context, Error *error), void *context, Error *error) {
    jmp_buf guard;
    jmp_buf *outer = innermost_guard;
    if (setjmp(guard)) {
        innermost_guard = outer;
        return fail(error, OUT_OF_MEMORY);
    }
    innermost_guard = &guard;
    bool done = work(context, error);
    innermost_guard = outer;
    return done;
}

_Noreturn void out_of_memory(void) {
    if (!innermost_guard)
        abort();
    longjmp(*innermost_guard, 1);
}

/* A page fault costs more than filling its 4 kB, so large blocks are placed on huge pages. */
static void *heap_block(size_t size) {
    if (size < HUGE_PAGE)
        return aligned_alloc(ARENA_ALIGNMENT, size);
    void *block;
    if (posix_memalign(&block, HUGE_PAGE, size))
        return NULL;
    madvise(block, size, MADV_HUGEPAGE);
    return block;
}

static void free_spare_blocks(Arena *arena) {
    while (arena->spare) {
        ArenaBlock *block = arena->spare;
        arena->spare = block->older;
        arena->held -= block->size;
        ASAN_UNPOISON_MEMORY_REGION(block, block->size);
        if (arena->source)
            arena->source->give_back(arena->source, block, block->size);
        else
            free(block);
    }
}

static ArenaBlock *take_block(Arena *arena, size_t needed) {
    for (ArenaBlock **link = &arena->spare; *link; link = &(*link)->older) {
        ArenaBlock *block = *link;
        if (block->size >= needed) {
            *link = block->older;
            return block;
        }
    }
    /* None fits. Keeping them too would let an arena creep upward over images of varied size. */
    size_t size = MAX(needed, MIN(arena->held, (size_t)LARGEST_SHARED_BLOCK));
    free_spare_blocks(arena);
    size = round_up(size, size > HUGE_PAGE / 4 && size < HUGE_PAGE ? HUGE_PAGE : SMALLEST_BLOCK);
    ArenaBlock *block = arena->source ? arena->source->take(arena->source, size) : heap_block(size);
    if (!block)
        out_of_memory();
    block->size = size;
    arena->held += size;
    ASAN_POISON_MEMORY_REGION(block + 1, size - sizeof *block);
    return block;
}

void *arena_alloc(Arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        out_of_memory();
    size_t padded = round_up(bytes, ARENA_ALIGNMENT) + FENCE;
    if (!arena->newest || arena->newest->size - arena->used < padded) {
        ArenaBlock *block = take_block(arena, padded + sizeof *block);
        block->older = arena->newest;
        arena->newest = block;
        arena->used = sizeof *block;
    }
    char *start = (char *)arena->newest + arena->used;
    arena->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(start, bytes);
    return start;
}

void *arena_zeroed(Arena *arena, size_t count, size_t size) {
    void *start = arena_alloc(arena, count, size);
    return memset(start, 0, count * size);
}

void *arena_copy(Arena *arena, const void *data, size_t count, size_t size) {
    void *start = arena_alloc(arena, count, size);
    return count && size ? memcpy(start, data, count * size) : start;
}

void *arena_grow(Arena *arena, const void *items, size_t *capacity, size_t size) {
    size_t larger = MAX(2 * *capacity, (size_t)16);
    void *start = arena_alloc(arena, larger, size);
    if (items)
        memcpy(start, items, *capacity * size);
    *capacity = larger;
    return start;
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = NEW(arena, char, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void arena_defer(Arena *arena, void (*release)(void *), void *object) {
    ArenaCleanup *cleanup = NEW(arena, ArenaCleanup, 1);
    *cleanup = (ArenaCleanup){arena->cleanups, release, object};
    arena->cleanups = cleanup;
}

static void free_child(void *child) {
    arena_free(child);
}

Arena *arena_child(Arena *parent) {
    Arena *child = NEW_ZERO(parent, Arena, 1);
    arena_defer(parent, free_child, child);
    return child;
}

ArenaMark arena_mark(const Arena *arena) {
    return (ArenaMark){arena->newest, arena->used, arena->cleanups};
}

void arena_rewind(Arena *arena, ArenaMark mark) {
    for (; arena->cleanups != mark.cleanups; arena->cleanups = arena->cleanups->older)
        arena->cleanups->release(arena->cleanups->object);
    while (arena->newest != mark.block) {
        ArenaBlock *block = arena->newest;
        arena->newest = block->older;
        block->older = arena->spare;
        arena->spare = block;
        ASAN_POISON_MEMORY_REGION(block + 1, block->size - sizeof *block);
    }
    arena->used = mark.used;
    if (mark.block)
        ASAN_POISON_MEMORY_REGION((char *)mark.block + mark.used, mark.block->size - mark.used);
}

void arena_reset(Arena *arena) {
    arena_rewind(arena, (ArenaMark){0});
}

void arena_free(Arena *arena) {
    arena_reset(arena);
    free_spare_blocks(arena);
}
