#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGE_FILE = 1 << 20 };

typedef bool Taking(int descriptor, size_t size, Arena *arena, Bytes *bytes, Error *error);

static bool read_whole(int descriptor, size_t size, Arena *arena, Bytes *bytes, Error *error) {
    char *data = NEW(arena, char, size);
    for (size_t done = 0; done < size;) {
        ssize_t got = read(descriptor, data + done, size - done);
        if (got <= 0)
            return fail(error, "%s", got ? strerror(errno) : "shrank while it was read");
        done += (size_t)got;
    }
    *bytes = (Bytes){data, size};
    return true;
}

static void unmap(void *mapping) {
    const Bytes *bytes = mapping;
    if (bytes->size)
        munmap((void *)bytes->data, bytes->size);
}

static bool map_whole(int descriptor, size_t size, Arena *arena, Bytes *bytes, Error *error) {
    Bytes *mapping = NEW_ZERO(arena, Bytes, 1);
    arena_defer(arena, unmap, mapping);
    const void *data = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : "";
    if (data == MAP_FAILED) /* NOLINT(performance-no-int-to-ptr) */
        return fail(error, "%s", strerror(errno));
    *bytes = *mapping = (Bytes){data, size};
    return true;
}

static bool find_size(int descriptor, size_t limit, size_t *size, Error *error) {
    struct stat status;
    if (fstat(descriptor, &status))
        return fail(error, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return fail(error, S_ISDIR(status.st_mode) ? "is a folder" : "is not a regular file");
    *size = (size_t)status.st_size;
    return *size <= limit || fail(error, "has %zu bytes, past the limit of %zu", *size, limit);
}

static bool take_file(const char *path, size_t limit, Taking *take, Arena *arena, Bytes *bytes,
                      Error *error) {
    /* O_NONBLOCK, or opening a named pipe would wait for a writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return fail(error, "%s: %s", path, strerror(errno));
    size_t size;
    bool done =
        find_size(descriptor, limit, &size, error) && take(descriptor, size, arena, bytes, error);
    close(descriptor);
    return done || fail_in(error, "%s", path);
}

bool file_read(const char *path, size_t limit, Arena *arena, Bytes *bytes, Error *error) {
    return take_file(path, limit, read_whole, arena, bytes, error);
}

bool file_map(const char *path, size_t limit, Arena *arena, Bytes *bytes, Error *error) {
    return take_file(path, limit, map_whole, arena, bytes, error);
}

bool cannot_write(const char *path, Error *error) {
    return fail(error, "%s: cannot write: %s", path, strerror(errno));
}

static void discard_draft(void *file) {
    transient_remove(file);
}

Draft *draft_open(const char *path, Arena *arena, Error *error) {
    struct stat status;
    if (!stat(path, &status) && !S_ISREG(status.st_mode)) {
        error_set(error, STATUS_FAILED, "%s: cannot write: it is %s", path,
                  S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
        return NULL;
    }
    Draft *draft = NEW(arena, Draft, 1);
    *draft = (Draft){.path = path};
    arena_defer(arena, discard_draft, &draft->file);
    if (transient_make(&draft->file, path_folder(path, arena), TRANSIENT_FILE))
        return draft;
    cannot_write(path, error);
    return NULL;
}

bool draft_append(Draft *draft, Bytes bytes, Error *error) {
    for (size_t done = 0; done < bytes.size;) {
        ssize_t put =
            write(draft->file.descriptor, (const char *)bytes.data + done, bytes.size - done);
        if (put < 0)
            return cannot_write(draft->path, error);
        done += (size_t)put;
    }
    return true;
}

bool draft_commit(Draft *draft, Durability durability, Error *error) {
    if (durability == FILE_DURABLE && fsync(draft->file.descriptor))
        return cannot_write(draft->path, error);
    return transient_keep(&draft->file, draft->path) || cannot_write(draft->path, error);
}

bool file_write(const char *path, Bytes bytes, Durability durability, Arena *arena, Error *error) {
    ArenaMark mark = arena_mark(arena);
    Draft *draft = draft_open(path, arena, error);
    /* Claiming a large file's blocks at once is quicker. Any lack of room shows in the writing. */
    if (draft && bytes.size >= LARGE_FILE)
        (void)!fallocate(draft->file.descriptor, FALLOC_FL_KEEP_SIZE, 0, (off_t)bytes.size);
    bool done =
        draft && draft_append(draft, bytes, error) && draft_commit(draft, durability, error);
    arena_rewind(arena, mark);
    return done;
}

bool file_starts_with(const char *path, const char *pattern) {
    char start[1024] = "";
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool matches = read(descriptor, start, sizeof start - 1) > 0 && !fnmatch(pattern, start, 0);
    close(descriptor);
    return matches;
}

bool file_check_kind(const char *path, const FileKind *kind, Arena *arena, Error *error) {
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode) || !status.st_size)
        return true;
    ArenaMark mark = arena_mark(arena);
    bool is_alike =
        kind->start ? file_starts_with(path, kind->start) : kind->recognise(path, arena);
    arena_rewind(arena, mark);
    return is_alike ||
           fail(error, "%s: cannot write: the file is there, and is not %s: choose another name",
                path, kind->name);
}

bool file_claim(const char *path, const FileKind *kind, Arena *arena, Error *error) {
    if (!*path_base(path))
        return fail(error, "%s: cannot write: it names no file", path);
    if (access(path, F_OK) && errno != ENOENT)
        return cannot_write(path, error);
    if (!file_check_kind(path, kind, arena, error))
        return false;
    ArenaMark mark = arena_mark(arena);
    transients_remove_abandoned(path_folder(path, arena), OF_THIS_HOST);
    Draft *draft = draft_open(path, arena, error);
    bool writable = draft && draft_append(draft, (Bytes){"", 1}, error);
    arena_rewind(arena, mark);
    return writable;
}

bool folder_make(const char *path, Arena *arena, Error *error) {
    struct stat status;
    if (!stat(path, &status))
        return S_ISDIR(status.st_mode) || fail(error, "%s: is not a folder", path);
    const char *parent = path_folder(path, arena);
    if (strcmp(parent, path) != 0 && !folder_make(parent, arena, error))
        return false;
    transients_hold_signals(); /* it may lie in a draft that a signal is removing */
    bool made = !mkdir(path, 0777) || errno == EEXIST;
    transients_release_signals();
    return made || fail(error, "%s: cannot make the folder: %s", path, strerror(errno));
}

bool path_is_folder(const char *path) {
    struct stat status;
    return !stat(path, &status) && S_ISDIR(status.st_mode);
}

bool path_is_same(const char *path, const char *other) {
    struct stat first, second;
    return !stat(path, &first) && !stat(other, &second) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

const char *path_base(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_folder(const char *path, Arena *arena) {
    return dirname(arena_printf(arena, "%s", path));
}
