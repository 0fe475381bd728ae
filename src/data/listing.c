#include "data/listing.h"

#include "base/input_limits.h"

#include <string.h>

void listing_add(Buffer *listing, Location location, const char *name) {
    buffer_append(listing, &location, sizeof location);
    buffer_append(listing, name, strlen(name) + 1);
}

bool listing_next(Bytes *listing, Member *member) {
    if (!listing->size)
        return false;
    memcpy(&member->location, listing->data, sizeof member->location);
    member->name = (const char *)listing->data + sizeof member->location;
    size_t used = sizeof member->location + strlen(member->name) + 1;
    *listing = (Bytes){(const char *)listing->data + used, listing->size - used};
    return true;
}

size_t part_limit(SamplePart part) {
    return part == PART_NOTES ? LIMIT_JSON_BYTES : LIMIT_MEMBER_BYTES;
}

NameParts member_parts(const Member *member) {
    return (member->location.is_misnamed_photo ? name_as_photo : name_parts)(member->name);
}

const char *member_label(const Sources *sources, const Member *member, Arena *arena) {
    const Source *source = &sources->items[member->source];
    if (source->kind == SOURCE_ARCHIVE)
        return arena_printf(arena, "%s: %s", source->path, member->name);
    return (source->kind == SOURCE_FOLDER ? path_join : path_beside)(source->path, member->name,
                                                                     arena);
}
