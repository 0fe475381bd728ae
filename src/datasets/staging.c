#include "datasets/staging.h"

#include "base/file.h"
#include "data/names.h"
#include "data/walk.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum { REMOVE_ALL, REMOVE_SAMPLES } Removal;

/* Removes links themselves, never what they lead to. */
static bool remove_files(const char *folder, Removal removal) {
    FTS *tree = fts_open((char *[]){(char *)folder, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    if (!tree)
        return false;
    bool removed = true, all = removal == REMOVE_ALL;
    for (FTSENT *found; removed && (found = fts_read(tree));) {
        bool inner = found->fts_level > FTS_ROOTLEVEL;
        int role = name_parts(found->fts_name).role;
        if (found->fts_info == FTS_D) {
            if (!all && inner && folder_is_ignored(found->fts_name, found->fts_namelen))
                fts_set(tree, found, FTS_SKIP);
        } else if (found->fts_info == FTS_DP) {
            if (all || inner)
                rmdir(found->fts_path);
        } else if (all || role < PART_COUNT || role == ROLE_ARCHIVE) {
            removed = !unlink(found->fts_path);
        }
    }
    int cause = errno;
    fts_close(tree);
    errno = cause;
    return removed;
}

static void discard(void *staging) {
    remove_files(((Staging *)staging)->hidden, REMOVE_ALL);
}

static void note_file(void *occupied, const char *name, size_t size) {
    (void)size;
    *(bool *)occupied |= name_parts(name).role != ROLE_IGNORED;
}

static bool prepare(Staging *staging, Arena *arena, Error *error) {
    const char *path = staging->path;
    staging->existed = !access(path, F_OK);
    const char *home = staging->existed ? path : path_folder(path, arena);
    bool occupied = false;
    if (!folder_make(home, arena, error) ||
        (staging->existed && !folder_walk(path, arena, note_file, &occupied, error)))
        return false;
    if (occupied && !staging->replace)
        return fail(error, "%s: already exists and is not empty; --force replaces it", path);
    char *hidden = arena_printf(arena, "%s/.pred.XXXXXX", home);
    if (!mkdtemp(hidden))
        return fail(error, "%s: cannot write: %s", path, strerror(errno));
    staging->hidden = hidden;
    arena_defer(arena, discard, staging);
    /* mkdtemp's own folder ignores the umask. */
    staging->files = path_join(hidden, "set", arena);
    return folder_make(staging->files, arena, error);
}

Staging *staging_open(const char *path, bool replace, Arena *arena, Error *error) {
    Staging *staging = NEW(arena, Staging, 1);
    *staging = (Staging){.path = path, .replace = replace};
    return prepare(staging, arena, error) ? staging : NULL;
}

typedef struct {
    const Staging *staging;
    Arena *scratch;
    Error *error;
    bool moved;
} Move;

static void move_file(void *context, const char *name, size_t size) {
    (void)size;
    Move *move = context;
    arena_reset(move->scratch);
    const char *target = path_join(move->staging->path, name, move->scratch);
    move->moved = move->moved &&
                  folder_make(path_folder(target, move->scratch), move->scratch, move->error) &&
                  (!rename(path_join(move->staging->files, name, move->scratch), target) ||
                   fail(move->error, "%s: cannot write: %s", target, strerror(errno)));
}

bool staging_commit(const Staging *staging, Arena *arena, Error *error) {
    if (!staging->existed)
        return !rename(staging->files, staging->path) ||
               fail(error, "%s: cannot write: %s", staging->path, strerror(errno));
    /* The folder itself stays: it may be a mount point, or someone's working directory. */
    if (staging->replace && !remove_files(staging->path, REMOVE_SAMPLES))
        return fail(error, "%s: cannot remove the old set: %s", staging->path, strerror(errno));
    Move move = {staging, arena_child(arena), error, true};
    return folder_walk(staging->files, arena, move_file, &move, error) && move.moved;
}
