/* What matio is too slow at in MAT 7.3 files, which are HDF5. It searches the whole file for the
 * name of each cell, in every cell array that it passes. These may not run beside any other use of
 * HDF5. */
#pragma once

#include "base/arena.h"

/* False for a file that is cut short. */
bool mat73_opens(const char *path);
bool mat73_has(const char *path, const char *name);

enum { MAT73_LONGEST_TEXT = 255 };
typedef struct {
    uint16_t units[MAT73_LONGEST_TEXT + 1]; /* UTF-16, then zeros */
} Mat73Text;

/* The `count` items of a cell array. One that is no text, or is absent, is empty. */
const Mat73Text *mat73_texts(const char *path, const char *name, size_t count, Arena *arena);
