/* Reading files, and writing them whole or not at all. Errors name the path. */
#pragma once

#include "base/arena.h"

/* Refuses a file of more than `limit` bytes without reading it. */
bool file_read(const char *path, size_t limit, Arena *arena, Bytes *bytes, Error *error);

/* A file being written under a temporary name. Unless committed, it goes with its arena. */
typedef struct {
    const char *path;
    char *temporary;
    int descriptor;
} Draft;

/* A durable file is on the disk before it takes its name: for what is costly to make again. */
typedef enum { FILE_PLAIN, FILE_DURABLE } Durability;

Draft *draft_open(const char *path, Arena *arena, Error *error);
bool draft_append(Draft *draft, Bytes bytes, Error *error);
bool draft_commit(Draft *draft, Durability durability, Error *error);

bool file_write(const char *path, Bytes bytes, Durability durability, Arena *arena, Error *error);

/* Whether file_write could make `path`. Leaves nothing behind. */
bool file_check_writable(const char *path, Arena *arena, Error *error);

/* As mkdir -p. */
bool folder_make(const char *path, Arena *arena, Error *error);

bool path_is_folder(const char *path);
const char *path_base(const char *path);
/* "." for a bare name. */
const char *path_folder(const char *path, Arena *arena);
