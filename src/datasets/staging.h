/* A folder that is filled under a hidden name, and then published whole. */
#pragma once

#include "base/option.h"
#include "base/transient.h"
#include "data/json.h"

typedef struct {
    const char *path;
    Transient hidden; /* where to write */
    bool existed;
    json_t *manifest;  /* of the new set, or NULL if it needs none: see provenance.h */
    TextList old;      /* the files of the set that is there */
    TextList doubtful; /* those that may go only if the new set has the very same */
} Staging;

/* Fails if the folder holds files, unless `replace` is set, and then if it holds samples that
 * strata-data did not write. `copies` says that the new files will be loose copies of a user's.
 * Unless committed, what was staged goes with the arena. */
Staging *staging_open(const char *path, bool replace, bool copies, Arena *arena, Error *error);

bool staging_write(Staging *staging, const char *name, Bytes bytes, Arena *arena, Error *error);

/* Replacing removes the samples and shards that were there, and leaves other files. */
bool staging_commit(Staging *staging, Arena *arena, Error *error);
