#include "train/spill.h"

#include "base/numeric.h"
#include "base/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Reading spilled pages maps a few megabytes a millisecond, which the last part leaves room for. */
static const double PLAIN_SHARE = 0.4, EVICTION_SHARE = 0.7, EVICTION_INTERVAL = 0.001;

size_t resident_bytes(void) {
    size_t pages = 0;
    FILE *file = fopen("/proc/self/statm", "re");
    if (file) {
        if (fscanf(file, "%*u %zu", &pages) != 1)
            pages = 0;
        fclose(file);
    }
    return pages * (size_t)sysconf(_SC_PAGESIZE);
}

static void evict(void *context) {
    Spill *spill = context;
    if ((double)resident_bytes() < EVICTION_SHARE * (double)spill->limit)
        return;
    pthread_mutex_lock(&spill->lock);
    for (size_t i = 0; i < spill->block_count; i++)
        madvise(spill->blocks[i].pages, spill->blocks[i].size, MADV_DONTNEED);
    pthread_mutex_unlock(&spill->lock);
}

/* The file has no name, so it goes with the mapping however the process ends. Its space is claimed
 * now, or a full disk would come later as a signal. */
static void *map_new_file(const char *folder, size_t size) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/.pred.XXXXXX", folder);
    mkdir(folder, 0777);
    int descriptor = mkostemp(path, O_CLOEXEC);
    void *pages = MAP_FAILED;
    if (descriptor >= 0 && !unlink(path) && !(errno = posix_fallocate(descriptor, 0, (off_t)size)))
        pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (pages == MAP_FAILED)
        say("strata-train: %s: cannot spill features past --memory: %s", folder, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return pages == MAP_FAILED ? NULL : pages;
}

static void *take_spilled(Spill *spill, size_t size) {
    SpilledBlock *blocks = reallocarray(spill->blocks, spill->block_count + 1, sizeof *blocks);
    if (!blocks)
        return NULL;
    spill->blocks = blocks;
    void *pages = map_new_file(spill->folder, size);
    if (!pages)
        return NULL;
    blocks[spill->block_count++] = (SpilledBlock){pages, size};
    spill->spilled += size;
    spill->most_spilled = MAX(spill->most_spilled, spill->spilled);
    ticker_start(&spill->evictor);
    return pages;
}

static void *take_plain(Spill *spill, size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    madvise(pages, size, MADV_HUGEPAGE);
    spill->room -= size;
    return pages;
}

static void *take(PageSource *source, size_t size) {
    Spill *spill = (Spill *)source;
    pthread_mutex_lock(&spill->lock);
    void *pages = size <= spill->room ? take_plain(spill, size) : take_spilled(spill, size);
    pthread_mutex_unlock(&spill->lock);
    return pages;
}

static void give_back(PageSource *source, void *pages, size_t size) {
    Spill *spill = (Spill *)source;
    pthread_mutex_lock(&spill->lock);
    size_t block = 0;
    while (block < spill->block_count && spill->blocks[block].pages != pages)
        block++;
    if (block < spill->block_count) {
        spill->blocks[block] = spill->blocks[--spill->block_count];
        spill->spilled -= size;
    } else {
        spill->room += size;
    }
    munmap(pages, size);
    pthread_mutex_unlock(&spill->lock);
}

static void release(void *object) {
    Spill *spill = object;
    ticker_stop(&spill->evictor);
    free(spill->blocks);
}

Spill *spill_new(size_t limit, const char *folder, Arena *arena) {
    Spill *spill = NEW(arena, Spill, 1);
    *spill = (Spill){.source = {take, give_back},
                     .folder = folder,
                     .limit = limit,
                     .room = (size_t)(PLAIN_SHARE * (double)(limit - MIN(limit, resident_bytes()))),
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .evictor = {.call = evict, .context = spill, .interval = EVICTION_INTERVAL}};
    arena_defer(arena, release, spill);
    return spill;
}
