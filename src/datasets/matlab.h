/* Arrays of numbers in MATLAB files, through matio. Errors name the file. Threads may call
 * mat_slice at once.
 */
#pragma once

#include "base/arena.h"

#include <matio.h>

typedef struct {
    const char *path;
    mat_t *file;
} MatFile;

enum { MAT_MAX_RANK = 4 };

typedef struct {
    MatFile source;
    matvar_t *variable;
    size_t shape[MAT_MAX_RANK]; /* as MATLAB gives it, padded with ones */
} MatArray;

/* The arena owns what these open. */
bool mat_open(const char *path, Arena *arena, MatFile *file, Error *error);
bool mat_has(MatFile file, const char *name);
bool mat_find(MatFile file, const char *name, Arena *arena, MatArray *array, Error *error);

/* The items whose index along `axis` is `index`, in column-major order. Later axes must have
 * size 1. */
bool mat_slice(const MatArray *array, int axis, size_t index, Arena *arena, float **values,
               Error *error);

/* A cell array of ASCII texts. An item is NULL when it is anything else, or absent. */
const char **mat_texts(MatFile file, const char *name, size_t count, Arena *arena);
