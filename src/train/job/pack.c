/* A pack is a Header, a PackEntry for each record, and the records' parts end to end. */
#include "train/job/pack.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/numeric.h"
#include "base/progress.h"
#include "base/random.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    char mark[8];
    uint64_t count, checksum; /* of the entries */
} Header;

#define MARK "STRPACK1"
enum { WRITE_SIZE = 1 << 20 };

static uint64_t record_checksum(const Record *record) {
    uint64_t hash = 0;
    for (int part = 0; part < RECORD_PARTS; part++)
        hash = hash_bytes(hash, record->parts[part].data, record->parts[part].size);
    return hash;
}

static bool append_records(Draft *draft, const KeyedRecord *records, size_t count, Arena *arena,
                           Error *error) {
    Buffer pending = {.arena = arena};
    for (size_t i = 0; i < count; i++) {
        for (int part = 0; part < RECORD_PARTS; part++) {
            Bytes bytes = records[i].record.parts[part];
            if (bytes.size)
                buffer_append(&pending, bytes.data, bytes.size);
        }
        if (pending.size >= WRITE_SIZE || i + 1 == count) {
            if (!draft_append(draft, buffer_bytes(&pending), error))
                return false;
            pending.size = 0;
        }
    }
    return true;
}

bool pack_write(PackSet set, const KeyedRecord *records, size_t count, Error *error) {
    Arena arena = {0};
    PackEntry *entries = NEW(&arena, PackEntry, count);
    Bytes index = {entries, count * sizeof *entries};
    uint64_t offset = sizeof(Header) + index.size;
    for (size_t i = 0; i < count; i++) {
        entries[i] = (PackEntry){records[i].key, offset, record_checksum(&records[i].record), {0}};
        for (int part = 0; part < RECORD_PARTS; part++)
            offset += entries[i].sizes[part] = records[i].record.parts[part].size;
    }
    Header header = {.count = count, .checksum = hash_bytes(0, index.data, index.size)};
    memcpy(header.mark, MARK, sizeof header.mark);
    const char *path = arena_printf(&arena, "%s/%" PRIx64 "-%" PRIx64 "%s", set.folder, set.pass,
                                    header.checksum, set.suffix);
    Draft *draft = folder_make(set.folder, &arena, error) ? draft_open(path, &arena, error) : NULL;
    bool written = draft && draft_append(draft, (Bytes){&header, sizeof header}, error) &&
                   draft_append(draft, index, error) &&
                   append_records(draft, records, count, &arena, error) &&
                   draft_commit(draft, FILE_PLAIN, error);
    arena_free(&arena);
    return written;
}

static void discard_damaged(const char *path) {
    if (!unlink(path) || !access(path, F_OK))
        say("%s: the saved features are damaged, so they are extracted again", path);
}

static bool read_at(int descriptor, void *data, size_t size, uint64_t offset) {
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(descriptor, (char *)data + done, size - done, (off_t)(offset + done));
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

static bool lies_within(const PackEntry *entry, uint64_t file_size) {
    uint64_t end = entry->offset;
    for (int part = 0; part < RECORD_PARTS; part++)
        if (__builtin_add_overflow(end, entry->sizes[part], &end))
            return false;
    return end <= file_size;
}

/* NULL if the index is damaged. */
static const PackEntry *read_index(int descriptor, Arena *arena, size_t *count) {
    struct stat status;
    Header header;
    if (fstat(descriptor, &status) || !read_at(descriptor, &header, sizeof header, 0) ||
        memcmp(header.mark, MARK, sizeof header.mark) != 0 ||
        header.count > (uint64_t)status.st_size / sizeof(PackEntry))
        return NULL;
    *count = header.count;
    PackEntry *entries = NEW(arena, PackEntry, *count);
    if (!read_at(descriptor, entries, *count * sizeof *entries, sizeof header))
        return NULL;
    for (size_t i = 0; i < *count; i++)
        if (!lies_within(&entries[i], (uint64_t)status.st_size))
            return NULL;
    return header.checksum == hash_bytes(0, entries, *count * sizeof *entries) ? entries : NULL;
}

typedef struct {
    uint64_t key;
    PackedRecord *place;
} Sought;

static int by_key(const void *left, const void *right) {
    return COMPARE(((const Sought *)left)->key, ((const Sought *)right)->key);
}

static void search_pack(const char *path, const Sought *sought, size_t sought_count, Arena *arena) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    ArenaMark mark = arena_mark(arena);
    size_t count = 0;
    const PackEntry *entries = read_index(descriptor, arena, &count);
    close(descriptor);
    if (!entries)
        discard_damaged(path);
    for (size_t i = 0; entries && i < count; i++) {
        const Sought *found =
            bsearch(&(Sought){entries[i].key, NULL}, sought, sought_count, sizeof *sought, by_key);
        if (found)
            *found->place = (PackedRecord){path, entries[i]};
    }
    arena_rewind(arena, mark);
}

static void close_listing(void *listing) {
    closedir(listing);
}

const PackedRecord *pack_find(PackSet set, const uint64_t *keys, size_t count, Arena *arena) {
    PackedRecord *places = NEW_ZERO(arena, PackedRecord, count);
    DIR *listing = opendir(set.folder);
    if (!listing)
        return places;
    arena_defer(arena, close_listing, listing);
    Sought *sought = NEW(arena, Sought, count);
    for (size_t i = 0; i < count; i++)
        sought[i] = (Sought){keys[i], &places[i]};
    qsort(sought, count, sizeof *sought, by_key);
    const char *pattern = arena_printf(arena, "%" PRIx64 "-*%s", set.pass, set.suffix);
    for (const struct dirent *file; (file = readdir(listing));)
        if (!fnmatch(pattern, file->d_name, 0))
            search_pack(arena_printf(arena, "%s/%s", set.folder, file->d_name), sought, count,
                        arena);
    return places;
}

bool pack_read(const PackedRecord *packed, Arena *arena, Record *record) {
    size_t size = 0;
    for (int part = 0; part < RECORD_PARTS; part++)
        size += packed->entry.sizes[part];
    char *data = NEW(arena, char, size);
    for (size_t part = 0, at = 0; part < RECORD_PARTS; at += packed->entry.sizes[part++])
        record->parts[part] = (Bytes){data + at, packed->entry.sizes[part]};
    int descriptor = open(packed->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool sound = read_at(descriptor, data, size, packed->entry.offset) &&
                 record_checksum(record) == packed->entry.checksum;
    close(descriptor);
    if (!sound)
        discard_damaged(packed->path);
    return sound;
}
