#include "data/member.h"

#include "base/file.h"
#include "base/numeric.h"
#include "data/names.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SMALLEST_READ = 1 << 11, LARGEST_READ = 1 << 17, MOST_LINK_HOPS = 16 };

/* libarchive's own file reader takes 64 kB at each header, which for small members is the whole
 * archive. Here reads start small after a seek, and grow while they follow one another. */
typedef struct {
    int descriptor;
    int64_t position, size;
    size_t next_read;
    char block[LARGEST_READ];
} Input;

static la_ssize_t read_input(Archive *archive, void *context, const void **data) {
    Input *input = context;
    ssize_t got = pread(input->descriptor, input->block, input->next_read, input->position);
    if (got < 0)
        archive_set_error(archive, errno, "%s", strerror(errno));
    input->position += MAX(got, 0);
    input->next_read = MIN(2 * input->next_read, (size_t)LARGEST_READ);
    *data = input->block;
    return got;
}

static la_int64_t seek_input(Archive *archive, void *context, la_int64_t offset, int whence) {
    (void)archive;
    Input *input = context;
    int64_t origin = whence == SEEK_SET ? 0 : whence == SEEK_END ? input->size : input->position;
    input->position = origin + CLAMP(offset, -origin, input->size - origin);
    input->next_read = SMALLEST_READ;
    return input->position;
}

static la_int64_t skip_input(Archive *archive, void *context, la_int64_t size) {
    int64_t before = ((Input *)context)->position;
    return seek_input(archive, context, size, SEEK_CUR) - before;
}

static void close_input(void *input) {
    close(((Input *)input)->descriptor);
}

static bool open_reader(Archive *reader, const char *path, Input *input, Error *error) {
    struct stat status;
    input->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (input->descriptor < 0 || fstat(input->descriptor, &status))
        return fail(error, "%s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return fail(error, "%s: is not a regular file", path);
    input->position = 0;
    input->size = status.st_size;
    input->next_read = SMALLEST_READ;
    archive_read_support_filter_gzip(reader);
    archive_read_support_filter_zstd(reader);
    archive_read_support_filter_xz(reader);
    archive_read_support_filter_bzip2(reader);
    archive_read_support_format_tar(reader);
    archive_read_support_format_zip_seekable(reader);
    archive_read_set_seek_callback(reader, seek_input);
    return archive_read_open2(reader, input, NULL, read_input, skip_input, NULL) == ARCHIVE_OK ||
           fail(error, "%s: is not a tar or zip archive, or is cut short or damaged", path);
}

Archive *archive_open_path(const char *path, Arena *arena, Error *error) {
    Input *input = NEW(arena, Input, 1);
    input->descriptor = -1;
    arena_defer(arena, close_input, input);
    Archive *reader = archive_reader_new(arena);
    return open_reader(reader, path, input, error) ? reader : NULL;
}

typedef struct {
    const char *name, *target; /* the target of a link, else NULL */
    Location location;
} Found;

typedef LIST(Found) FoundList;

static bool is_tar(Archive *reader) {
    return (archive_format(reader) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
}

static Found describe(Archive *reader, ArchiveEntry *entry, size_t ordinal, Arena *arena) {
    Found found = {.name = name_normalise(archive_entry_pathname(entry), arena),
                   .location = {ACCESS_STREAM, ordinal, (uint64_t)archive_entry_size(entry)}};
    const char *hard = archive_entry_hardlink(entry), *soft = archive_entry_symlink(entry);
    if (hard || soft) {
        found.location = (Location){.access = ACCESS_NONE};
        if (hard || *soft != '/')
            found.target = name_normalise(
                hard ? hard : path_join(path_folder(found.name, arena), soft, arena), arena);
    } else if (is_tar(reader) && archive_filter_code(reader, 0) == ARCHIVE_FILTER_NONE &&
               !archive_entry_sparse_count(entry)) {
        found.location.access = ACCESS_OFFSET;
        found.location.position = (uint64_t)archive_filter_bytes(reader, 0);
    }
    return found;
}

static bool find_members(Archive *reader, Heartbeat heartbeat, Arena *arena, FoundList *members,
                         Error *error) {
    for (size_t ordinal = 0;; ordinal++) {
        ArchiveEntry *entry;
        if ((heartbeat.go_on && !heartbeat.go_on(heartbeat.context, error)) ||
            !archive_next(reader, &entry, error))
            return false;
        if (!entry)
            break;
        if (archive_entry_filetype(entry) == AE_IFDIR)
            continue;
        Found found = describe(reader, entry, ordinal, arena);
        int role = name_parts(found.name).role;
        /* Getting past it would mean inflating it all. */
        if (role < PART_COUNT && found.location.size > part_limit(role) &&
            archive_filter_code(reader, 0) != ARCHIVE_FILTER_NONE)
            return fail(error, "%s: has %zu bytes, past the limit of %zu", found.name,
                        (size_t)found.location.size, part_limit(role));
        PUSH(arena, *members, found);
    }
    /* libarchive accepts a tar that stops between two members. */
    if (is_tar(reader) && archive_filter_bytes(reader, 0) <= archive_read_header_position(reader))
        return fail(error, "the archive is cut short: it has no end mark");
    return true;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const Found *)a)->name, ((const Found *)b)->name);
}

static Location follow_links(const Found *found, const FoundList *members) {
    for (int hop = 0; found && found->target && hop < MOST_LINK_HOPS; hop++)
        found = bsearch(&(Found){.name = found->target}, members->items, members->count,
                        sizeof *found, by_name);
    return found ? found->location : (Location){.access = ACCESS_NONE};
}

bool archive_list(const char *path, Heartbeat heartbeat, Arena *arena, Buffer *listing,
                  Error *error) {
    Archive *reader = archive_open_path(path, arena, error);
    FoundList members = {0};
    if (!reader)
        return false;
    if (!find_members(reader, heartbeat, arena, &members, error))
        return fail_in(error, "%s", path);
    if (members.count)
        qsort(members.items, members.count, sizeof *members.items, by_name);
    for (size_t i = 0; i < members.count; i++)
        listing_add(listing, follow_links(&members.items[i], &members), members.items[i].name);
    return true;
}
