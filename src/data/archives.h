/* libarchive in arenas. Errors give the cause; the caller adds the file's name. */
#pragma once

#include "base/arena.h"

#include <archive.h>
#include <archive_entry.h>

typedef struct archive Archive;
typedef struct archive_entry ArchiveEntry;

/* The arena owns these. */
Archive *archive_reader_new(Arena *arena);
Archive *archive_writer_new(Arena *arena);

/* Fails with `what` and libarchive's own account. */
bool archive_failure(Archive *archive, const char *what, Error *error);

/* Moves to the next member, or sets `entry` to NULL at the end. Its name is UTF-8 whatever the
 * locale, where the archive gives an encoding. */
bool archive_next(Archive *reader, ArchiveEntry **entry, Error *error);

/* Reads the present member, which must have `size` bytes, and checks its checksum. */
bool archive_take(Archive *reader, size_t size, void *data, Error *error);

/* Adds a file with no owner and a fixed time, so that the same files give the same bytes. */
bool archive_put(Archive *writer, const char *name, Bytes bytes, Error *error);
