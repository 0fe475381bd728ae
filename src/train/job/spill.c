#include "train/job/spill.h"

#include "base/numeric.h"
#include "base/progress.h"
#include "base/transient.h"

#include <errno.h>
#include <fcntl.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Reading spilled pages can map 50 MB a millisecond, faster than another thread is sure to be
 * woken. So the readers look for themselves, between the items of their loops, and drop the pages
 * once they fill a share of the room that is left. The thread is for the few loops that do not. */
static const double PLAIN_SHARE = 0.4, MAPPED_SHARE = 0.4;
static const double READER_INTERVAL = 5e-5, THREAD_INTERVAL = 1e-3;
/* Huge pages are far cheaper to map again, but a reader can take 70 MB of them between looks. */
static const size_t THREAD_ROOM_FOR_HUGE_PAGES = 1 << 27;

typedef struct {
    size_t all, of_files;
} Residence;

static Residence residence(const Spill *spill) {
    char text[128] = "";
    size_t all, of_files, page = (size_t)sysconf(_SC_PAGESIZE);
    if (pread(spill->statm, text, sizeof text - 1, 0) < 0 ||
        sscanf(text, "%*u %zu %zu", &all, &of_files) != 2)
        return (Residence){0};
    return (Residence){all * page, of_files * page};
}

static void evict(void *context) {
    Spill *spill = context;
    Residence now = residence(spill);
    size_t mapped = now.of_files - MIN(now.of_files, spill->other_files);
    size_t free_room = spill->limit - MIN(spill->limit, now.all - mapped);
    if ((double)mapped <= MAPPED_SHARE * (double)free_room)
        return;
    pthread_mutex_lock(&spill->lock);
    for (size_t i = 0; i < spill->block_count; i++)
        madvise(spill->blocks[i].pages, spill->blocks[i].size, MADV_DONTNEED);
    pthread_mutex_unlock(&spill->lock);
}

static void pace(Pacer *pacer) {
    static _Thread_local double next_look;
    if (clock_seconds() < next_look)
        return;
    evict((char *)pacer - offsetof(Spill, pacer));
    next_look = clock_seconds() + READER_INTERVAL;
}

/* The file has no name, so it goes with the mapping however the process ends. Its space is claimed
 * now, or a full disk would come later as a signal. */
static void *map_new_file(const char *folder, size_t size) {
    mkdir(folder, 0777);
    Transient file;
    void *pages = MAP_FAILED;
    if (transient_make(&file, folder, TRANSIENT_FILE) && !unlink(file.path) &&
        !(errno = posix_fallocate(file.descriptor, 0, (off_t)size)))
        pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor, 0);
    if (pages == MAP_FAILED)
        say("strata-train: %s: cannot spill features past --memory: %s", folder, strerror(errno));
    transient_remove(&file);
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
    madvise(pages, size, spill->maps_huge_pages ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    blocks[spill->block_count++] = (SpilledBlock){pages, size};
    spill->spilled += size;
    spill->most_spilled = MAX(spill->most_spilled, spill->spilled);
    parallel_set_pacer(&spill->pacer);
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
    parallel_set_pacer(NULL);
    ticker_stop(&spill->evictor);
    close(spill->statm);
    free(spill->blocks);
}

Spill *spill_new(size_t limit, const char *folder, Arena *arena) {
    Spill *spill = NEW(arena, Spill, 1);
    *spill = (Spill){.source = {take, give_back},
                     .folder = folder,
                     .limit = limit,
                     .statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC),
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .pacer = {pace},
                     .evictor = {.call = evict, .context = spill, .interval = THREAD_INTERVAL}};
    Residence start = residence(spill);
    spill->other_files = start.of_files;
    spill->room = (size_t)(PLAIN_SHARE * (double)(limit - MIN(limit, start.all)));
    spill->maps_huge_pages = spill->room / omp_get_max_threads() >= THREAD_ROOM_FOR_HUGE_PAGES;
    arena_defer(arena, release, spill);
    return spill;
}
