/* An archive on disk, open for reading: a zip, or tars one after another, plain or compressed. */
#pragma once

#include "data/archives.h"

typedef struct {
    Archive *reader;
    bool compressed;   /* as a whole, so that no member can be reached by seeking */
    int64_t zip_start; /* where the data of the zip member that starts the file lies; else 0 */
} ArchiveFile;

/* The arena owns the result. Errors name the path. */
const ArchiveFile *archive_file_open(const char *path, Arena *arena, Error *error);

/* Known once a member has been read. */
static inline bool archive_is_tar(Archive *reader) {
    return (archive_format(reader) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
}
