#include "data/dataset.h"

#include "base/numeric.h"
#include "data/listing.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Member member;
    size_t argument;
    NameParts parts;
} IndexedFile;

typedef struct {
    Arena *arena;
    Sources sources;
    LIST(DatasetEntry) entries;
    LIST(const char *) faults, strays;
} Index;

static const char *label(const Index *index, const Member *member) {
    return member_label(&index->sources, member, index->arena);
}

static void add_fault(Index *index, const Member *member, const char *cause) {
    PUSH(index->arena, index->faults,
         arena_printf(index->arena, "%s: %s", label(index, member), cause));
}

static void add_stray(Index *index, const Member *member, const char *cause) {
    PUSH(index->arena, index->strays,
         arena_printf(index->arena, "%s: %s", label(index, member), cause));
}

static int compare_keys(const IndexedFile *a, const IndexedFile *b) {
    if (a->argument != b->argument)
        return COMPARE(a->argument, b->argument);
    int order =
        memcmp(a->member.name, b->member.name, MIN(a->parts.key_length, b->parts.key_length));
    return order ? order : COMPARE(a->parts.key_length, b->parts.key_length);
}

static int by_key_then_role(const void *first, const void *second) {
    const IndexedFile *a = first, *b = second;
    int order = compare_keys(a, b);
    order = order ? order : COMPARE(a->parts.role, b->parts.role);
    order = order ? order : COMPARE(a->parts.gives_way, b->parts.gives_way);
    order = order ? order : COMPARE(a->member.source, b->member.source);
    return order ? order : strcmp(a->member.name, b->member.name);
}

/* Why a file cannot join a sample, or NULL. */
static const char *objection(const Index *index, const IndexedFile *file,
                             const DatasetEntry *entry) {
    const Location *location = &file->member.location;
    const Member *rival = entry->members[file->parts.role];
    if (name_escapes(file->member.name))
        return "its name leads outside the data set";
    if (location->access == ACCESS_NONE)
        return "is a link to a file that is not in the archive";
    if (location->size > part_limit(file->parts.role))
        return arena_printf(index->arena, "has %zu bytes, past the limit of %zu",
                            (size_t)location->size, part_limit(file->parts.role));
    return rival ? arena_printf(index->arena, "has the same key as %s", label(index, rival)) : NULL;
}

/* `files` share a key, and are sorted by role. */
static void index_sample(Index *index, const IndexedFile *files, size_t count) {
    bool has_photo = files[0].parts.role == PART_PHOTO;
    size_t faults_before = index->faults.count;
    DatasetEntry entry = {.source = files[0].member.source, .seekable = true};
    for (const IndexedFile *file = files; file < files + count; file++) {
        const Member *member = &file->member;
        int role = file->parts.role;
        const char *cause = has_photo && role < PART_COUNT ? objection(index, file, &entry) : NULL;
        if (name_is_of_foreign_map(member->name)) {
            add_stray(index, member,
                      "is a depth map in a format that a set cannot hold: `strata-data import "
                      "frames` or `list` converts it");
        } else if (role == ROLE_UNSUPPORTED) {
            /* Cameras save a raw file beside the JPEG. */
            (has_photo ? add_stray : add_fault)(
                index, member,
                arena_printf(index->arena,
                             "the %s format is unsupported: convert it to JPEG or PNG",
                             member->name + file->parts.key_length + 1));
        } else if (role == ROLE_IGNORED) {
            add_stray(index, member, "is named as a prediction or a hidden file, not a photograph");
        } else if (file->parts.gives_way && !files->parts.gives_way) {
            add_stray(index, member, "is taken for a copy of the photograph with the same key");
        } else if (role >= PART_COUNT || !has_photo) {
            add_stray(index, member, "belongs to no sample");
        } else if (cause) {
            add_fault(index, member, cause);
        } else {
            entry.members[role] = member;
            entry.bytes += member->location.size;
            entry.seekable &= member->location.access != ACCESS_STREAM;
        }
    }
    if (!has_photo || index->faults.count > faults_before)
        return;
    char *key = NEW_COPY(index->arena, char, files->member.name, files->parts.key_length + 1);
    key[files->parts.key_length] = '\0';
    entry.key = key;
    PUSH(index->arena, index->entries, entry);
}

static Dataset finish_index(Index *index, const Bytes *listings) {
    size_t count = 0;
    Member member;
    for (size_t source = 0; source < index->sources.count; source++)
        for (Bytes rest = listings[source]; listing_next(&rest, &member);)
            count++;
    IndexedFile *files = NEW(index->arena, IndexedFile, count);
    count = 0;
    for (member.source = 0; member.source < index->sources.count; member.source++) {
        const Source *source = &index->sources.items[member.source];
        Bytes rest = listings[member.source];
        rest.data = NEW_COPY(index->arena, char, rest.data, rest.size);
        while (listing_next(&rest, &member)) {
            NameParts parts = member_parts(&member);
            if (source->kind == SOURCE_PHOTO || parts.role != ROLE_IGNORED)
                files[count++] = (IndexedFile){member, source->argument, parts};
            index->entries.capacity += parts.role == PART_PHOTO;
        }
    }
    index->entries.items = NEW(index->arena, DatasetEntry, index->entries.capacity);
    qsort(files, count, sizeof *files, by_key_then_role);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && !compare_keys(&files[start], &files[end]))
            end++;
        index_sample(index, files + start, end - start);
    }
    return (Dataset){
        index->sources,      index->entries.count, index->entries.items, index->faults.count,
        index->strays.count, index->faults.items,  index->strays.items,  0};
}

Hashes dataset_key_hashes(Sources sources, const Bytes *listings, Arena *arena) {
    Hashes hashes = {0};
    Member member;
    for (size_t source = 0; source < sources.count; source++)
        for (Bytes rest = listings[source]; listing_next(&rest, &member);) {
            NameParts parts = member_parts(&member);
            if (parts.role <= ROLE_UNSUPPORTED || sources.items[source].kind == SOURCE_PHOTO)
                PUSH(arena, hashes, hash_bytes(0, member.name, parts.key_length));
        }
    return hashes;
}

Dataset dataset_index(Sources sources, const Bytes *listings, Arena *arena) {
    return finish_index(&(Index){.arena = arena, .sources = sources}, listings);
}

bool dataset_open(const char *const *paths, size_t count, Arena *arena, Dataset *dataset,
                  Error *error) {
    Index index = {.arena = arena};
    if (!dataset_find_sources(paths, count, arena, &index.sources, error))
        return false;
    Bytes *listings = NEW(arena, Bytes, index.sources.count);
    for (size_t i = 0; i < index.sources.count; i++)
        if (!dataset_list_source(&index.sources.items[i], (Heartbeat){0}, arena, &listings[i],
                                 error))
            PUSH(arena, index.faults, arena_printf(arena, "%s", error->message));
    if (index.sources.count == 1 && index.faults.count)
        return false;
    *dataset = finish_index(&index, listings);
    return true;
}

void dataset_drop_part(Dataset *dataset, SamplePart part) {
    for (size_t i = 0; i < dataset->count; i++) {
        DatasetEntry *entry = &dataset->entries[i];
        if (entry->members[part])
            entry->bytes -= entry->members[part]->location.size;
        entry->members[part] = NULL;
    }
}
