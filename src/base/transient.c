#include "base/transient.h"

#include "base/random.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Then come the hexadecimal digits of the host's name, and random ones. Readers of data sets skip
 * such names. */
#define PREFIX ".pred."
enum { OPEN_FOLDERS = 16 };

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static Transient ring = {.previous = &ring, .next = &ring};

void transients_hold_signals(void) {
    pthread_mutex_lock(&lock);
}

void transients_release_signals(void) {
    pthread_mutex_unlock(&lock);
}

static uint32_t host_mark(void) {
    char name[HOST_NAME_MAX + 1] = "";
    gethostname(name, HOST_NAME_MAX);
    return (uint32_t)hash_text(0, name);
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

/* Removes links themselves, never what they lead to. */
static void remove_tree(const char *path) {
    nftw(path, remove_one, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

/* Not mkstemp or mkdtemp, which ignore the umask. */
static int create(char *path, const char *folder, TransientKind kind) {
    uint64_t unique = 0;
    getentropy(&unique, sizeof unique);
    if (snprintf(path, PATH_MAX, "%s/" PREFIX "%08" PRIx32 "%" PRIx64, folder, host_mark(),
                 unique) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return -1;
    }
    if (kind == TRANSIENT_FILE)
        return open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return mkdir(path, 0777) ? -1 : open(path, O_RDONLY | O_CLOEXEC);
}

/* False if another program took it for abandoned in the moment before it was locked. */
static bool claim(int descriptor) {
    struct stat status;
    bool taken = flock(descriptor, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK;
    return !taken && (fstat(descriptor, &status) || status.st_nlink);
}

bool transient_make(Transient *transient, const char *folder, TransientKind kind) {
    transients_hold_signals();
    while ((transient->descriptor = create(transient->path, folder, kind)) >= 0 &&
           !claim(transient->descriptor))
        close(transient->descriptor);
    if (transient->descriptor >= 0) {
        transient->previous = &ring;
        transient->next = ring.next;
        ring.next = ring.next->previous = transient;
    } else {
        *transient->path = '\0';
    }
    transients_release_signals();
    return transient->descriptor >= 0;
}

static void forget(Transient *transient) {
    close(transient->descriptor);
    transient->previous->next = transient->next;
    transient->next->previous = transient->previous;
    *transient->path = '\0';
}

bool transient_keep(Transient *transient, const char *path) {
    /* A network's file system reports a failed write on closing. A copy is closed, so that the lock
     * lasts until the file has its name. */
    if (close(dup(transient->descriptor)))
        return false;
    transients_hold_signals();
    bool kept = !rename(transient->path, path);
    if (kept)
        forget(transient);
    transients_release_signals();
    return kept;
}

void transient_remove(Transient *transient) {
    if (!*transient->path)
        return;
    transients_hold_signals();
    remove_tree(transient->path);
    forget(transient);
    transients_release_signals();
}

void transients_remove_all(void) {
    transients_hold_signals(); /* for good, so that no other thread makes more */
    for (const Transient *each = ring.next; each != &ring; each = each->next)
        remove_tree(each->path);
}

void transients_remove_abandoned(const char *folder, TransientScope scope) {
    char pattern[64] = PREFIX "+([0-9a-f])", path[PATH_MAX];
    if (scope == OF_THIS_HOST)
        snprintf(pattern, sizeof pattern, PREFIX "%08" PRIx32 "+([0-9a-f])", host_mark());
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *file; (file = readdir(listing));) {
        if (fnmatch(pattern, file->d_name, FNM_EXTMATCH))
            continue;
        snprintf(path, sizeof path, "%s/%s", folder, file->d_name);
        int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
        if (descriptor < 0)
            continue;
        if (!flock(descriptor, LOCK_SH | LOCK_NB))
            remove_tree(path);
        close(descriptor);
    }
    closedir(listing);
}
