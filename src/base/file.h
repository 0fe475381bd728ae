/* Reading files, and writing them whole or not at all. Errors name the path. */
#pragma once

#include "base/arena.h"
#include "base/transient.h"

/* Refuses a file of more than `limit` bytes without reading it. */
bool file_read(const char *path, size_t limit, Arena *arena, Bytes *bytes, Error *error);
/* The same without a copy. The file must keep its contents while the arena lasts. */
bool file_map(const char *path, size_t limit, Arena *arena, Bytes *bytes, Error *error);

/* A file being written under a temporary name. Unless committed, it goes with its arena. */
typedef struct {
    const char *path;
    Transient file;
} Draft;

/* A durable file is on the disk before it takes its name: for what is costly to make again. */
typedef enum { FILE_PLAIN, FILE_DURABLE } Durability;

Draft *draft_open(const char *path, Arena *arena, Error *error);
bool draft_append(Draft *draft, Bytes bytes, Error *error);
bool draft_commit(Draft *draft, Durability durability, Error *error);

bool file_write(const char *path, Bytes bytes, Durability durability, Arena *arena, Error *error);

/* Fails with errno's cause. */
bool cannot_write(const char *path, Error *error);

/* Whether the file's first kilobyte matches a pattern, as for fnmatch. */
bool file_starts_with(const char *path, const char *pattern);

/* A kind of output, which may replace an earlier one and no other file. */
typedef struct {
    const char *name; /* "a model" */
    /* A pattern, as for fnmatch, of the start of such a file; or NULL, and a test. */
    const char *start;
    bool (*recognise)(const char *path, Arena *arena);
} FileKind;

/* Fails if `path` is a regular file that holds something else. */
bool file_check_kind(const char *path, const FileKind *kind, Arena *arena, Error *error);

/* Before any work: whether file_write could make `path`, and would lose nothing by it. */
bool file_claim(const char *path, const FileKind *kind, Arena *arena, Error *error);

/* As mkdir -p. */
bool folder_make(const char *path, Arena *arena, Error *error);

bool path_is_folder(const char *path);
/* Whether both exist, and are one file under any names. */
bool path_is_same(const char *path, const char *other);
const char *path_base(const char *path);
/* "." for a bare name. */
const char *path_folder(const char *path, Arena *arena);
