/* The file is 64-bit words: a mark, a checksum of the rest, the identity, and for each step its
 * name, its size and its bytes. */
#include "train/job/checkpoint.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/progress.h"
#include "base/random.h"
#include "train/job/pack.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    char mark[8];
    uint64_t checksum;
    JobIdentity identity;
} Header;

typedef struct {
    uint64_t name, size;
} StepHeader;

#define MARK "STRSTEP1"

static const FileKind STEPS_FILE = {"a checkpoint", .start = "STRSTEP*"};
static const FileKind LOCK_FILE = {"a job's lock", .start = ""};

static const char *path_of(const Checkpoint *checkpoint, const char *name, Arena *arena) {
    return arena_printf(arena, "%s/%s", checkpoint->folder, name);
}

static void remove_matching(const char *folder, const char *pattern) {
    DIR *listing = opendir(folder);
    for (const struct dirent *file; listing && (file = readdir(listing));)
        if (!fnmatch(pattern, file->d_name, FNM_EXTMATCH))
            unlinkat(dirfd(listing), file->d_name, 0);
    if (listing)
        closedir(listing);
}

void checkpoint_clear(const char *folder) {
    remove_matching(folder, "@(steps|+([0-9a-f])-+([0-9a-f])" CHECKPOINT_PACK_SUFFIX ")");
}

static void release(void *object) {
    const Checkpoint *checkpoint = object;
    remove_matching(checkpoint->folder, "lock");
    close(checkpoint->lock);
    rmdir(checkpoint->folder);
}

static bool take_lock(Checkpoint *checkpoint, Error *error) {
    const char *path = path_of(checkpoint, "lock", checkpoint->arena);
    checkpoint->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (checkpoint->lock < 0)
        return cannot_write(path, error);
    /* Where the file system has no locks, whole files and their identity still keep jobs apart. */
    bool busy = flock(checkpoint->lock, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK;
    struct stat status;
    if (!busy && !fstat(checkpoint->lock, &status) && status.st_nlink)
        return true;
    close(checkpoint->lock);
    return fail(error, "%s: another job is training to the same output", checkpoint->folder);
}

Checkpoint *checkpoint_open(const char *folder, Arena *arena, Error *error) {
    Checkpoint *checkpoint = NEW(arena, Checkpoint, 1);
    *checkpoint = (Checkpoint){.arena = arena, .folder = folder};
    if (!folder_make(folder, arena, error) ||
        !file_check_kind(path_of(checkpoint, "steps", arena), &STEPS_FILE, arena, error) ||
        !file_check_kind(path_of(checkpoint, "lock", arena), &LOCK_FILE, arena, error) ||
        !take_lock(checkpoint, error))
        return NULL;
    arena_defer(arena, release, checkpoint);
    transients_remove_abandoned(folder, OF_ANY_HOST);
    return checkpoint;
}

static uint64_t checksum_of(Bytes file) {
    size_t skipped = offsetof(Header, identity);
    return hash_bytes(0, (const char *)file.data + skipped, file.size - skipped);
}

bool checkpoint_decode(Bytes file, Arena *arena, JobIdentity *identity, SavedSteps *steps) {
    Header header;
    if (file.size < sizeof header)
        return false;
    memcpy(&header, file.data, sizeof header);
    *identity = header.identity;
    *steps = (SavedSteps){0};
    for (size_t at = sizeof header; at < file.size;) {
        StepHeader step;
        if (file.size - at < sizeof step)
            return false;
        memcpy(&step, (const char *)file.data + at, sizeof step);
        at += sizeof step;
        if (step.size > file.size - at)
            return false;
        PUSH(arena, *steps, (SavedStep){step.name, {(const char *)file.data + at, step.size}});
        at += step.size;
    }
    return !memcmp(header.mark, MARK, sizeof header.mark) && header.checksum == checksum_of(file);
}

bool checkpoint_load(Checkpoint *checkpoint, JobIdentity identity, bool *found, Error *error) {
    const char *path = path_of(checkpoint, "steps", checkpoint->arena);
    checkpoint->identity = identity;
    *found = false;
    Bytes file;
    if (access(path, F_OK))
        return true;
    if (!file_read(path, SIZE_MAX, checkpoint->arena, &file, error))
        return false;
    JobIdentity saved;
    SavedSteps steps;
    if (!checkpoint_decode(file, checkpoint->arena, &saved, &steps)) {
        say("%s: the checkpoint is damaged, so training starts from the beginning", path);
        return true;
    }
    if (saved.settings != identity.settings || saved.data != identity.data)
        return fail(error,
                    "%s: the checkpoint comes from other %s: run its own command to go on from it, "
                    "or add --restart to discard it",
                    checkpoint->folder,
                    saved.settings != identity.settings ? "settings, or another version" : "data");
    checkpoint->steps = steps;
    *found = true;
    return true;
}

static size_t state_size(const Step *step) {
    size_t size = 0;
    for (size_t i = 0; i < step->region_count; i++)
        size += step->regions[i].size;
    return size;
}

bool checkpoint_restore(Checkpoint *checkpoint, size_t index, uint64_t lineage, const Step *step) {
    if (index >= checkpoint->steps.count)
        return false;
    SavedStep saved = checkpoint->steps.items[index];
    if (saved.name != hash_text(lineage, step->name) || saved.state.size != state_size(step)) {
        say("%s: the checkpoint does not fit from '%s' on, so the rest is trained again",
            checkpoint->folder, step->name);
        checkpoint->steps.count = index;
        return false;
    }
    const char *from = saved.state.data;
    for (size_t i = 0; i < step->region_count; from += step->regions[i++].size)
        if (step->regions[i].size)
            memcpy(step->regions[i].data, from, step->regions[i].size);
    return true;
}

void checkpoint_keep(Checkpoint *checkpoint, size_t index, uint64_t lineage, const Step *step) {
    size_t size = state_size(step);
    if (index == checkpoint->steps.count)
        PUSH(checkpoint->arena, checkpoint->steps,
             (SavedStep){hash_text(lineage, step->name),
                         {NEW(checkpoint->arena, char, size), size}});
    char *to = (char *)checkpoint->steps.items[index].state.data;
    for (size_t i = 0; i < step->region_count; to += step->regions[i++].size)
        if (step->regions[i].size)
            memcpy(to, step->regions[i].data, step->regions[i].size);
}

bool checkpoint_write(const Checkpoint *checkpoint, Error *error) {
    Arena arena = {0};
    Buffer file = {.arena = &arena};
    Header header = {.identity = checkpoint->identity};
    buffer_append(&file, &header, sizeof header);
    for (size_t i = 0; i < checkpoint->steps.count; i++) {
        SavedStep step = checkpoint->steps.items[i];
        buffer_append(&file, &(StepHeader){step.name, step.state.size}, sizeof(StepHeader));
        buffer_append(&file, step.state.data, step.state.size);
    }
    memcpy(header.mark, MARK, sizeof header.mark);
    header.checksum = checksum_of(buffer_bytes(&file));
    memcpy(file.data, &header, sizeof header);
    bool written = file_write(path_of(checkpoint, "steps", &arena), buffer_bytes(&file),
                              FILE_DURABLE, &arena, error);
    arena_free(&arena);
    return written;
}
