/* Which of a capture's files belong together, going by their names. */
#pragma once

#include "base/option.h"

#define UNPAIRED SIZE_MAX

/* Whether a word of the path says that it holds depth or disparity; or a mask of where that is
 * valid. */
bool path_speaks_of_depth(const char *path);
bool path_speaks_of_mask(const char *path);

typedef struct {
    size_t *partners; /* for each of the first names, a place among the second, or UNPAIRED */
    size_t count;
    const char *method; /* "name", "number", "time" or "folder" */
} Pairing;

/* Names pair only where their folders are alike but for words such as "rgb" and "depth". Time
 * stamps pair when each is the other's nearest, and they are at most `most_seconds` apart. */
Pairing pair_files(TextList first, TextList second, double most_seconds, Arena *arena);

/* Pairs the two files of each folder that has just one of each kind, whatever their names. */
Pairing pair_lone_files(TextList first, TextList second, Arena *arena);
