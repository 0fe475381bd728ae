/* The files under a folder. */
#pragma once

#include "base/arena.h"

/* `name` is the path within the folder, and lasts until the visitor returns. What is not a regular
 * file, such as a broken link, has size 0. */
typedef void FileVisitor(void *context, const char *name, size_t size);

/* Visits files in the order of their names. Links are followed, except those to a folder that is
 * above or within the walk, so no loop is entered and no sample is found twice. */
bool folder_walk(const char *folder, Arena *arena, FileVisitor *visit, void *context, Error *error);
