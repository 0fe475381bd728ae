/* A folder that is filled under a hidden name, and then published whole. */
#pragma once

#include "base/arena.h"

typedef struct {
    const char *path, *hidden;
    const char *files; /* where to write, within `hidden` */
    bool existed, replace;
} Staging;

/* Fails if the folder holds files, unless `replace` is set. Unless committed, what was staged goes
 * with the arena. */
Staging *staging_open(const char *path, bool replace, Arena *arena, Error *error);

/* Replacing removes the samples and shards that were there, and leaves other files. */
bool staging_commit(const Staging *staging, Arena *arena, Error *error);
