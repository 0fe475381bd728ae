#include "data/archive_list.h"

#include "base/file.h"
#include "data/archive_file.h"
#include "data/listing.h"
#include "image/signature.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_LINK_HOPS = 16 };

typedef struct {
    const char *name, *target; /* the target of a link, else NULL */
    Location location;
} Found;

typedef LIST(Found) FoundList;

static bool starts_as_photo(Archive *reader) {
    char start[SIGNATURE_BYTES];
    la_ssize_t size = archive_read_data(reader, start, sizeof start);
    return size > 0 && is_surely_photo((Bytes){start, (size_t)size});
}

static Found describe(const ArchiveFile *file, ArchiveEntry *entry, size_t ordinal, Arena *arena) {
    Archive *reader = file->reader;
    Found found = {
        .name = name_normalise(archive_entry_pathname(entry), arena),
        .location = {ACCESS_STREAM, ordinal, (uint64_t)archive_entry_size(entry), false}};
    const char *hard = archive_entry_hardlink(entry), *soft = archive_entry_symlink(entry);
    if (hard || soft) {
        found.location = (Location){.access = ACCESS_NONE};
        if (hard || *soft != '/')
            found.target = name_normalise(
                hard ? hard : path_join(path_folder(found.name, arena), soft, arena), arena);
        return found;
    }
    if (archive_is_tar(reader) && !file->compressed && !archive_entry_sparse_count(entry)) {
        found.location.access = ACCESS_OFFSET;
        found.location.position = (uint64_t)archive_filter_bytes(reader, 0);
    }
    found.location.is_misnamed_photo = name_may_hide_photo(found.name) && starts_as_photo(reader);
    return found;
}

static bool find_members(const ArchiveFile *file, Heartbeat heartbeat, Arena *arena,
                         FoundList *members, Error *error) {
    Archive *reader = file->reader;
    for (size_t ordinal = 0;; ordinal++) {
        ArchiveEntry *entry;
        if ((heartbeat.go_on && !heartbeat.go_on(heartbeat.context, error)) ||
            !archive_next(reader, &entry, error))
            return false;
        if (!entry)
            break;
        /* Of zips that were joined, libarchive sees only the last. */
        if (!ordinal && file->zip_start && archive_filter_bytes(reader, 0) > file->zip_start &&
            !archive_entry_symlink(entry))
            return fail(error, "has members that its directory leaves out, as joined zips have: "
                               "put them in a folder instead");
        if (archive_entry_filetype(entry) == AE_IFDIR)
            continue;
        Found found = describe(file, entry, ordinal, arena);
        int role = name_parts(found.name).role;
        /* Getting past it would mean inflating it all. */
        if (role < PART_COUNT && found.location.size > part_limit(role) && file->compressed)
            return fail(error, "%s: has %zu bytes, past the limit of %zu", found.name,
                        (size_t)found.location.size, part_limit(role));
        PUSH(arena, *members, found);
    }
    /* libarchive accepts a tar that stops between two members. */
    if (archive_is_tar(reader) &&
        archive_filter_bytes(reader, 0) <= archive_read_header_position(reader))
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
    const ArchiveFile *file = archive_file_open(path, arena, error);
    FoundList members = {0};
    if (!file)
        return false;
    if (!find_members(file, heartbeat, arena, &members, error))
        return fail_in(error, "%s", path);
    if (members.count)
        qsort(members.items, members.count, sizeof *members.items, by_name);
    for (size_t i = 0; i < members.count; i++)
        listing_add(listing, follow_links(&members.items[i], &members), members.items[i].name);
    return true;
}
