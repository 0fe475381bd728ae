/* Telling the files that strata-data wrote from a user's own, which --force must not remove.
 *
 * Archives show it in their headers, and generated samples in their names. An imported photograph
 * is a plain copy, so a folder of loose imports gets a hidden manifest of its files' hashes. */
#pragma once

#include "data/json.h"

#define MANIFEST_NAME ".strata-data"

/* Whether the archive is as strata-data left it. */
bool archive_is_ours(const char *path, Arena *arena);

/* The hashes of names with their content, as the keys of an object that the arena owns. Empty if
 * the folder has no manifest. */
json_t *manifest_read(const char *folder, Arena *arena);
void manifest_add(json_t *manifest, const char *name, Bytes content);
/* An empty manifest removes the file. */
bool manifest_write(const json_t *manifest, const char *folder, Arena *arena, Error *error);

/* Whether strata-data wrote the file `name` as part of the set in `folder`. */
bool set_file_is_ours(const char *folder, const char *name, const json_t *manifest, Arena *arena);
