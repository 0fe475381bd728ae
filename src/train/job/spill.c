#include "train/job/spill.h"

#include "base/numeric.h"
#include "base/paging.h"
#include "base/progress.h"
#include "base/transient.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const double PLAIN_SHARE = 0.4, PAGED_SHARE = 0.7, BUDGET_INTERVAL = 1e-3;

static void set_budget(void *context) {
    const Spill *spill = context;
    Residence now = paging_residence();
    size_t mapped = now.of_files - MIN(now.of_files, spill->other_files);
    size_t free_room = spill->limit - MIN(spill->limit, now.all - mapped);
    paging_set_budget((size_t)(PAGED_SHARE * (double)free_room));
}

/* The file has no name, so it goes with the mapping however the process ends. Its space is claimed
 * now, or a full disk would come later as a signal. */
static void *map_new_file(const char *folder, size_t size) {
    mkdir(folder, 0777);
    Transient file;
    void *pages = NULL;
    if (transient_make(&file, folder, TRANSIENT_FILE) && !unlink(file.path) &&
        !(errno = posix_fallocate(file.descriptor, 0, (off_t)size)))
        pages = paging_map(file.descriptor, size);
    if (!pages)
        say("strata-train: %s: cannot spill features past --memory: %s", folder, strerror(errno));
    transient_remove(&file);
    return pages;
}

static void *take_spilled(Spill *spill, size_t size) {
    void *pages = map_new_file(spill->folder, size);
    if (!pages)
        return NULL;
    spill->spilled += size;
    spill->most_spilled = MAX(spill->most_spilled, spill->spilled);
    ticker_start(&spill->budgeter);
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
    if (paging_holds(pages)) {
        paging_unmap(pages);
        spill->spilled -= size;
    } else {
        munmap(pages, size);
        spill->room += size;
    }
    pthread_mutex_unlock(&spill->lock);
}

static void release(void *object) {
    Spill *spill = object;
    ticker_stop(&spill->budgeter);
}

Spill *spill_new(size_t limit, const char *folder, Arena *arena) {
    Spill *spill = NEW(arena, Spill, 1);
    *spill =
        (Spill){.source = {take, give_back},
                .folder = folder,
                .limit = limit,
                .lock = PTHREAD_MUTEX_INITIALIZER,
                .budgeter = {.call = set_budget, .context = spill, .interval = BUDGET_INTERVAL}};
    Residence start = paging_residence();
    spill->other_files = start.of_files;
    spill->room = (size_t)(PLAIN_SHARE * (double)(limit - MIN(limit, start.all)));
    arena_defer(arena, release, spill);
    return spill;
}
