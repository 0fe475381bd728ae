/* Finding the sources of a data set, and listing their files. */
#include "base/file.h"
#include "data/archive_file.h"
#include "data/archive_list.h"
#include "data/listing.h"
#include "data/walk.h"
#include "image/signature.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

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
    bool opens = archive_file_open(path, arena, &unused) != NULL;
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

static bool starts_as_photo(const char *path) {
    char start[SIGNATURE_BYTES];
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    size_t size = fread(start, 1, sizeof start, file);
    fclose(file);
    return is_surely_photo((Bytes){start, size});
}

typedef struct {
    const char *path;
    Buffer *listing;
    Arena *scratch;
} Folder;

static void list_loose_file(void *context, const char *name, size_t size) {
    const Folder *folder = context;
    int role = name_parts(name).role;
    if (role == ROLE_ARCHIVE || role == ROLE_IGNORED)
        return;
    arena_reset(folder->scratch);
    bool misnamed = size && name_may_hide_photo(name) &&
                    starts_as_photo(path_join(folder->path, name, folder->scratch));
    listing_add(folder->listing, (Location){ACCESS_FILE, 0, size, misnamed}, name);
}

static bool list_photo(const char *path, Arena *arena, Buffer *listing, Error *error) {
    struct stat status;
    if (stat(path, &status))
        return fail(error, "%s: %s", path, strerror(errno));
    const char *name = path_base(path);
    /* A file of no known kind that is asked for by name is tried, so that the error says what it
     * is. */
    bool misnamed = name_parts(name).role == ROLE_OTHER ||
                    (status.st_size && name_may_hide_photo(name) && starts_as_photo(path));
    Member photo = {.name = name, .location = {ACCESS_FILE, 0, (uint64_t)status.st_size, misnamed}};
    listing_add(listing, photo.location, name);
    NameParts parts = member_parts(&photo);
    for (int upper = 0; parts.role == PART_PHOTO && upper < 2; upper++) {
        const char *notes =
            arena_printf(arena, "%.*s%s", (int)parts.key_length, name, upper ? ".JSON" : ".json");
        if (!stat(path_beside(path, notes, arena), &status)) {
            listing_add(listing, (Location){ACCESS_FILE, .size = (uint64_t)status.st_size}, notes);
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
                    ? folder_walk(source->path, scratch, list_loose_file,
                                  &(Folder){source->path, &files, arena_child(scratch)}, error)
                : source->kind == SOURCE_ARCHIVE
                    ? archive_list(source->path, heartbeat, scratch, &files, error)
                    : list_photo(source->path, scratch, &files, error);
    *listing = (Bytes){NEW_COPY(arena, char, files.data, files.size), done ? files.size : 0};
    arena_free(scratch);
    return done;
}
