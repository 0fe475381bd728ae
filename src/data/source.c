#include "data/member.h"

#include "base/file.h"
#include "base/input_limits.h"
#include "data/names.h"
#include "data/walk.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

void listing_add(Buffer *listing, Location location, const char *name) {
    buffer_append(listing, &location, sizeof location);
    buffer_append(listing, name, strlen(name) + 1);
}

bool listing_next(Bytes *listing, Member *member) {
    if (!listing->size)
        return false;
    memcpy(&member->location, listing->data, sizeof member->location);
    member->name = (const char *)listing->data + sizeof member->location;
    size_t used = sizeof member->location + strlen(member->name) + 1;
    *listing = (Bytes){(const char *)listing->data + used, listing->size - used};
    return true;
}

size_t part_limit(SamplePart part) {
    return part == PART_NOTES ? LIMIT_JSON_BYTES : LIMIT_MEMBER_BYTES;
}

/* The path of a file in the same folder as another. */
static const char *beside(const char *path, const char *name, Arena *arena) {
    return arena_printf(arena, "%.*s%s", (int)(path_base(path) - path), path, name);
}

const char *member_label(const Sources *sources, const Member *member, Arena *arena) {
    const Source *source = &sources->items[member->source];
    if (source->kind == SOURCE_ARCHIVE)
        return arena_printf(arena, "%s: %s", source->path, member->name);
    return (source->kind == SOURCE_FOLDER ? path_join : beside)(source->path, member->name, arena);
}

typedef struct {
    Arena *arena;
    LIST(Source) sources;
    Source folder;
} Search;

static void note_shard(void *context, const char *name, size_t size) {
    (void)size;
    Search *search = context;
    if (name_parts(name).role == ROLE_ARCHIVE)
        PUSH(search->arena, search->sources,
             (Source){SOURCE_ARCHIVE, path_join(search->folder.path, name, search->arena),
                      search->folder.argument});
}

static SourceKind kind_of(const char *path, Arena *arena) {
    if (path_is_folder(path))
        return SOURCE_FOLDER;
    int role = name_parts(path_base(path)).role;
    if (role != ROLE_OTHER)
        return role == ROLE_ARCHIVE ? SOURCE_ARCHIVE : SOURCE_PHOTO;
    ArenaMark mark = arena_mark(arena);
    Error unused;
    bool opens = archive_open_path(path, arena, &unused) != NULL;
    arena_rewind(arena, mark);
    return opens ? SOURCE_ARCHIVE : SOURCE_PHOTO;
}

bool dataset_find_sources(const char *const *paths, size_t count, Arena *arena, Sources *sources,
                          Error *error) {
    Search search = {.arena = arena};
    for (size_t i = 0; i < count; i++) {
        Source source = {kind_of(paths[i], arena), paths[i], i};
        PUSH(arena, search.sources, source);
        search.folder = source;
        if (source.kind == SOURCE_FOLDER &&
            !folder_walk(source.path, arena, note_shard, &search, error))
            return false;
    }
    *sources = (Sources){search.sources.count, search.sources.items};
    return true;
}

static void list_loose_file(void *listing, const char *name, size_t size) {
    int role = name_parts(name).role;
    if (role != ROLE_ARCHIVE && role != ROLE_IGNORED)
        listing_add(listing, (Location){ACCESS_FILE, 0, size}, name);
}

static bool list_photo(const char *path, Arena *arena, Buffer *listing, Error *error) {
    struct stat status;
    if (stat(path, &status))
        return fail(error, "%s: %s", path, strerror(errno));
    const char *name = path_base(path);
    listing_add(listing, (Location){ACCESS_FILE, 0, (uint64_t)status.st_size}, name);
    NameParts parts = name_parts(name);
    if (parts.role != PART_PHOTO && parts.role != ROLE_OTHER)
        return true;
    for (int upper = 0; upper < 2; upper++) {
        const char *notes =
            arena_printf(arena, "%.*s%s", (int)parts.key_length, name, upper ? ".JSON" : ".json");
        if (!stat(beside(path, notes, arena), &status)) {
            listing_add(listing, (Location){ACCESS_FILE, 0, (uint64_t)status.st_size}, notes);
            break;
        }
    }
    return true;
}

bool dataset_list_source(const Source *source, Heartbeat heartbeat, Arena *arena, Bytes *listing,
                         Error *error) {
    Arena *scratch = arena_child(arena);
    Buffer files = {.arena = scratch};
    bool done = source->kind == SOURCE_FOLDER
                    ? folder_walk(source->path, scratch, list_loose_file, &files, error)
                : source->kind == SOURCE_ARCHIVE
                    ? archive_list(source->path, heartbeat, scratch, &files, error)
                    : list_photo(source->path, scratch, &files, error);
    *listing = (Bytes){NEW_COPY(arena, char, files.data, files.size), done ? files.size : 0};
    arena_free(scratch);
    return done;
}
