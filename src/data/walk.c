#include "data/walk.h"

#include "data/names.h"

#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef LIST(const char *) Roots;

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void close_tree(void *tree) {
    fts_close(tree);
}

/* `roots` are the real paths of the walk's start and of the links that it has followed. */
static bool should_enter(const FTSENT *folder, Roots *roots, Arena *arena) {
    struct stat status;
    if (folder->fts_level > FTS_ROOTLEVEL) {
        if (folder_is_ignored(folder->fts_name, folder->fts_namelen))
            return false;
        if (lstat(folder->fts_path, &status) || !S_ISLNK(status.st_mode))
            return true;
    }
    char real[PATH_MAX];
    if (!realpath(folder->fts_path, real))
        return true;
    for (size_t i = 0; i < roots->count; i++)
        if (path_holds(roots->items[i], real) || path_holds(real, roots->items[i]))
            return false;
    PUSH(arena, *roots, arena_printf(arena, "%s", real));
    return true;
}

bool folder_walk(const char *folder, Arena *arena, FileVisitor *visit, void *context,
                 Error *error) {
    char *start = (char *)path_join(folder, "", arena);
    FTS *tree = fts_open((char *[]){start, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!tree)
        return fail(error, "%s: %s", folder, strerror(errno));
    arena_defer(arena, close_tree, tree);
    Roots roots = {0};
    for (FTSENT *found; (found = fts_read(tree));) {
        int kind = found->fts_info;
        if (kind == FTS_DNR || kind == FTS_ERR || (kind == FTS_NS && found->fts_errno == EACCES))
            return fail(error, "%s: %s", found->fts_path, strerror(found->fts_errno));
        if (kind == FTS_D && !should_enter(found, &roots, arena))
            fts_set(tree, found, FTS_SKIP);
        if (kind != FTS_D && kind != FTS_DP && kind != FTS_DC && found->fts_level > FTS_ROOTLEVEL)
            visit(context, found->fts_path + strlen(start),
                  kind == FTS_F ? (size_t)found->fts_statp->st_size : 0);
    }
    return !errno || fail(error, "%s: %s", folder, strerror(errno));
}
