#include "datasets/staging.h"

#include "base/file.h"
#include "data/names.h"
#include "data/walk.h"
#include "datasets/provenance.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Lies in the folder while one set gives way to another. It is no archive, so if the program is
 * killed then, every reader fails with this name. */
#define UNFINISHED "unfinished-run-strata-data-again.tar"

static void close_tree(void *tree) {
    fts_close(tree);
}

static bool refuse_foreign(const Staging *staging, const char *name, Error *error) {
    return fail(error,
                "%s: cannot be replaced, since strata-data did not write %s, or it has changed "
                "since: remove it yourself, or choose another -o",
                staging->path, name);
}

/* Does not follow links, since what they lead to is not this folder's to remove. */
static bool list_old_set(Staging *staging, Arena *arena, Error *error) {
    char *start = (char *)path_join(staging->path, "", arena);
    FTS *tree = fts_open((char *[]){start, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    if (!tree)
        return fail(error, "%s: %s", staging->path, strerror(errno));
    arena_defer(arena, close_tree, tree);
    const json_t *manifest = manifest_read(staging->path, arena);
    bool may_be_copies = staging->manifest && !json_object_size(manifest);
    for (FTSENT *found; (found = fts_read(tree));) {
        if (found->fts_level == FTS_ROOTLEVEL || found->fts_info == FTS_DP)
            continue;
        const char *name = found->fts_path + strlen(start);
        int role = name_parts(name).role;
        if (found->fts_info == FTS_D) {
            if (folder_is_ignored(found->fts_name, found->fts_namelen))
                fts_set(tree, found, FTS_SKIP);
        } else if ((role < PART_COUNT || role == ROLE_ARCHIVE) && strcmp(name, UNFINISHED) != 0) {
            name = arena_printf(arena, "%s", name);
            PUSH(arena, staging->old, name);
            if (found->fts_info == FTS_F && set_file_is_ours(staging->path, name, manifest, arena))
                continue;
            if (found->fts_info != FTS_F || !may_be_copies)
                return refuse_foreign(staging, name, error);
            PUSH(arena, staging->doubtful, name);
        }
    }
    return true;
}

static void note_file(void *occupied, const char *name, size_t size) {
    (void)size;
    *(bool *)occupied |= name_parts(name).role != ROLE_IGNORED;
}

static void discard(void *hidden) {
    transient_remove(hidden);
}

static bool prepare(Staging *staging, bool replace, Arena *arena, Error *error) {
    const char *path = staging->path;
    staging->existed = !access(path, F_OK);
    const char *home = staging->existed ? path : path_folder(path, arena);
    bool occupied = false;
    if (!folder_make(home, arena, error) ||
        (staging->existed && !folder_walk(path, arena, note_file, &occupied, error)))
        return false;
    if (occupied && !replace)
        return fail(error, "%s: already exists and is not empty; --force replaces it", path);
    if (occupied && !list_old_set(staging, arena, error))
        return false;
    transients_remove_abandoned(home, OF_THIS_HOST);
    arena_defer(arena, discard, &staging->hidden);
    return transient_make(&staging->hidden, home, TRANSIENT_FOLDER) || cannot_write(path, error);
}

Staging *staging_open(const char *path, bool replace, bool copies, Arena *arena, Error *error) {
    Staging *staging = NEW(arena, Staging, 1);
    *staging = (Staging){.path = path, .manifest = copies ? json_keep(arena, json_object()) : NULL};
    return prepare(staging, replace, arena, error) ? staging : NULL;
}

bool staging_write(Staging *staging, const char *name, Bytes bytes, Arena *arena, Error *error) {
    const char *path = path_join(staging->hidden.path, name, arena);
    if (staging->manifest)
        manifest_add(staging->manifest, name, bytes);
    return (!strchr(name, '/') || folder_make(path_folder(path, arena), arena, error)) &&
           file_write(path, bytes, FILE_PLAIN, arena, error);
}

typedef struct {
    Arena *arena;
    TextList names;
} Listing;

static void note_name(void *context, const char *name, size_t size) {
    (void)size;
    Listing *listing = context;
    PUSH(listing->arena, listing->names, arena_printf(listing->arena, "%s", name));
}

/* A new file may only take the place of an old one. Others can lie behind a link to a folder. */
static bool check_nothing_is_lost(const Staging *staging, TextList new, Arena *arena,
                                  Error *error) {
    for (size_t i = 0; i < staging->doubtful.count; i++)
        if (!set_file_is_ours(staging->path, staging->doubtful.items[i], staging->manifest, arena))
            return refuse_foreign(staging, staging->doubtful.items[i], error);
    json_t *old = json_keep(arena, json_object());
    for (size_t i = 0; i < staging->old.count; i++)
        json_object_set_new_nocheck(old, staging->old.items[i], json_null());
    struct stat status;
    for (size_t i = 0; i < new.count; i++)
        if (!json_object_get(old, new.items[i]) &&
            !lstat(path_join(staging->path, new.items[i], arena), &status))
            return refuse_foreign(staging, new.items[i], error);
    return true;
}

/* With the folders that this leaves empty. */
static bool remove_old_file(const Staging *staging, const char *name, Arena *arena, Error *error) {
    const char *path = path_join(staging->path, name, arena);
    if (unlink(path) && errno != ENOENT)
        return fail(error, "%s: cannot remove: %s", path, strerror(errno));
    while (strchr(name, '/') &&
           !rmdir(path_join(staging->path, name = path_folder(name, arena), arena)))
        continue;
    return true;
}

static bool move_in(const Staging *staging, const char *name, Arena *arena, Error *error) {
    const char *target = path_join(staging->path, name, arena);
    return folder_make(path_folder(target, arena), arena, error) &&
           (!rename(path_join(staging->hidden.path, name, arena), target) ||
            cannot_write(target, error));
}

/* The folder itself stays: it may be a mount point, or someone's working directory. */
static bool exchange_sets(const Staging *staging, TextList new, Arena *arena, Error *error) {
    static const char NOTICE[] = "strata-data was stopped while it replaced this set.\n";
    const char *marker = path_join(staging->path, UNFINISHED, arena);
    bool done = file_write(marker, (Bytes){NOTICE, strlen(NOTICE)}, FILE_DURABLE, arena, error);
    for (size_t i = 0; done && i < staging->old.count; i++)
        done = remove_old_file(staging, staging->old.items[i], arena, error);
    done = done && manifest_write(staging->manifest, staging->path, arena, error);
    for (size_t i = 0; done && i < new.count; i++)
        done = move_in(staging, new.items[i], arena, error);
    return done && remove_old_file(staging, UNFINISHED, arena, error);
}

bool staging_commit(Staging *staging, Arena *arena, Error *error) {
    if (!staging->existed)
        return manifest_write(staging->manifest, staging->hidden.path, arena, error) &&
               (transient_keep(&staging->hidden, staging->path) ||
                cannot_write(staging->path, error));
    Listing new = {.arena = arena};
    if (!folder_walk(staging->hidden.path, arena, note_name, &new, error) ||
        !check_nothing_is_lost(staging, new.names, arena, error))
        return false;
    transients_hold_signals();
    bool done = exchange_sets(staging, new.names, arena, error);
    transients_release_signals();
    return done;
}
