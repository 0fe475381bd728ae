/* The files of a source, as the listers, the index and the readers know them. */
#pragma once

#include "base/buffer.h"
#include "data/dataset.h"
#include "data/names.h"

typedef enum {
    ACCESS_FILE,   /* a file of its own */
    ACCESS_OFFSET, /* a stretch of an uncompressed tar */
    ACCESS_STREAM, /* only through libarchive */
    ACCESS_NONE,   /* a link to nothing in the archive */
} Access;

typedef struct {
    uint64_t access;
    uint64_t position; /* its offset, or for ACCESS_STREAM the number of members before it */
    uint64_t size;
    uint64_t is_misnamed_photo; /* its content is a photograph's, though its suffix is not */
} Location;

struct Member {
    const char *name;
    size_t source;
    Location location;
};

/* A listing is a Location and a name with its NUL, for each file. */
void listing_add(Buffer *listing, Location location, const char *name);
/* Takes the first file off `listing`. The name points into it. */
bool listing_next(Bytes *listing, Member *member);

/* By its name, unless its content overrules that. */
NameParts member_parts(const Member *member);

/* For messages; for ACCESS_FILE, also the path. */
const char *member_label(const Sources *sources, const Member *member, Arena *arena);

/* The most bytes that a sample's file may have. */
size_t part_limit(SamplePart part);
