#include "base/paging.h"

#include "base/numeric.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    /* A window is a power of two of units. */
    LEAST_UNIT = 1 << 14,
    LARGEST_WINDOW = 1 << 21,
    LEAST_BUDGET = 1 << 22,
    LEAST_WINDOWS = 16,
    /* Each can split a mapping in three, and Linux allows a process 65,530 of those. */
    MOST_WINDOWS = 1 << 14,
};

typedef struct Region {
    struct Region *next;
    char *start;
    size_t size, units;
    bool any_open, is_open[]; /* for the first unit of each window */
} Region;

/* Nothing touches a region while it holds the lock, so the handler may take it too. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    Region *regions;
    size_t unit, window_units, budget, open_bytes, windows;
    struct sigaction other_handler;
} pager = {.window_units = 4, .budget = LEAST_BUDGET};

/* The link to the region that holds the address, or to NULL. */
static Region **find_region(const void *address) {
    Region **link = &pager.regions;
    while (*link && (uintptr_t)address - (uintptr_t)(*link)->start >= (*link)->size)
        link = &(*link)->next;
    return link;
}

static int statm;

static void open_statm(void) {
    statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
}

Residence paging_residence(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_statm);
    char text[128] = "", *at;
    if (pread(statm, text, sizeof text - 1, 0) <= 0)
        return (Residence){0};
    size_t page = (size_t)sysconf(_SC_PAGESIZE), all = strtoull(strchrnul(text, ' '), &at, 10);
    return (Residence){all * page, strtoull(at, NULL, 10) * page};
}

/* A fault is dear, so windows grow while their pages are used. They shrink for a loop that touches
 * little of each, such as one across many columns, until all that it needs is open at once. */
static void adapt_window(size_t used_bytes) {
    if (2 * used_bytes > pager.open_bytes)
        pager.window_units *= 2;
    else if (8 * used_bytes < pager.open_bytes)
        pager.window_units /= 2;
    size_t largest = MIN((size_t)LARGEST_WINDOW, pager.budget / LEAST_WINDOWS);
    while (pager.window_units * pager.unit > largest)
        pager.window_units /= 2;
    pager.window_units = MAX(pager.window_units, (size_t)1);
}

static void close_windows(void) {
    size_t before = paging_residence().of_files;
    for (Region *region = pager.regions; region; region = region->next) {
        if (!region->any_open)
            continue;
        mprotect(region->start, region->size, PROT_NONE);
        madvise(region->start, region->size, MADV_DONTNEED);
        memset(region->is_open, false, region->units);
        region->any_open = false;
    }
    size_t after = paging_residence().of_files;
    adapt_window(before - MIN(before, after));
    pager.open_bytes = pager.windows = 0;
}

/* Windows change size only while all are closed, so they never overlap. */
static bool open_window(Region *region, size_t unit) {
    if (region->is_open[unit - unit % pager.window_units]) /* another thread came first */
        return true;
    if (pager.open_bytes + pager.window_units * pager.unit > pager.budget ||
        pager.windows == MOST_WINDOWS)
        close_windows();
    size_t first = unit - unit % pager.window_units, offset = first * pager.unit;
    size_t size = MIN(pager.window_units * pager.unit, region->size - offset);
    region->is_open[first] = region->any_open = true;
    pager.open_bytes += size;
    pager.windows++;
    return !mprotect(region->start + offset, size, PROT_READ | PROT_WRITE);
}

/* Returning runs the instruction again: in the window, or into the handler of real crashes. */
static void on_fault(int number, siginfo_t *fault, void *context) {
    (void)context;
    int errno_before = errno;
    pthread_mutex_lock(&lock);
    Region *region = fault->si_code == SEGV_ACCERR ? *find_region(fault->si_addr) : NULL;
    bool opened = region && open_window(region, (size_t)((char *)fault->si_addr - region->start) /
                                                    pager.unit);
    pthread_mutex_unlock(&lock);
    if (!opened)
        sigaction(number, &pager.other_handler, NULL);
    if (fault->si_code <= 0) /* sent by kill, so it will not come again */
        raise(number);
    errno = errno_before;
}

static void start_paging(void) {
    pager.unit = MAX((size_t)LEAST_UNIT, (size_t)sysconf(_SC_PAGESIZE));
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO},
              &pager.other_handler);
}

void *paging_map(int descriptor, size_t size) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_paging);
    size_t units = round_up(size, pager.unit) / pager.unit;
    Region *region = calloc(1, sizeof *region + units);
    char *start = region ? mmap(NULL, size, PROT_NONE, MAP_SHARED, descriptor, 0) : MAP_FAILED;
    if (start == MAP_FAILED) {
        free(region);
        return NULL;
    }
    madvise(start, size, MADV_NOHUGEPAGE); /* or each small write would dirty megabytes */
    pthread_mutex_lock(&lock);
    *region = (Region){.next = pager.regions, .start = start, .size = size, .units = units};
    pager.regions = region;
    pthread_mutex_unlock(&lock);
    return start;
}

void paging_unmap(void *start) {
    pthread_mutex_lock(&lock);
    Region **link = find_region(start), *region = *link;
    *link = region->next;
    pthread_mutex_unlock(&lock);
    munmap(start, region->size);
    free(region);
}

bool paging_holds(const void *address) {
    pthread_mutex_lock(&lock);
    bool holds = *find_region(address);
    pthread_mutex_unlock(&lock);
    return holds;
}

void paging_set_budget(size_t budget) {
    pthread_mutex_lock(&lock);
    pager.budget = MAX(budget, (size_t)LEAST_BUDGET);
    if (pager.open_bytes > pager.budget)
        close_windows();
    pthread_mutex_unlock(&lock);
}
