/* What a file in a data set is, going by its name. Suffixes may be in either case. */
#pragma once

#include "data/sample.h"

/* The first roles are the SampleParts. */
typedef enum {
    ROLE_UNSUPPORTED = PART_COUNT, /* a picture in a format that is not read */
    ROLE_ARCHIVE,
    ROLE_OTHER,
    ROLE_IGNORED, /* predictions, and what file managers leave behind */
} Role;

typedef struct {
    int role;          /* a SamplePart or a Role */
    size_t key_length; /* the name less its suffix */
    bool gives_way;    /* a photograph that a .jpg or .png with its key replaces */
} NameParts;

NameParts name_parts(const char *name);

/* Such as KEY.depth.exr, which only the importers read. */
bool name_is_of_foreign_map(const char *name);

/* Whether only its content can say if the file is a photograph. A backup of a map is none. */
bool name_may_hide_photo(const char *name);
/* For one that is. "a.dat" has a suffix, and "frame.0001" has not. */
NameParts name_as_photo(const char *name);

/* Hidden folders and __MACOSX hold no samples. */
bool folder_is_ignored(const char *name, size_t length);

/* A member's name with forward slashes, and without a leading slash, "." or "x/..". */
const char *name_normalise(const char *name, Arena *arena);

/* Whether a normalised name leads out of its folder. */
bool name_escapes(const char *name);

/* The path less its last suffix. */
const char *path_stem(const char *path, Arena *arena);
const char *path_join(const char *folder, const char *name, Arena *arena);
/* The path of a file in the same folder as another. */
const char *path_beside(const char *path, const char *name, Arena *arena);
/* Whether `inner` is `outer` or lies within it. Both are real paths. */
bool path_holds(const char *outer, const char *inner);
