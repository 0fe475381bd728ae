#include "datasets/provenance.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/input_limits.h"
#include "base/random.h"
#include "data/archives.h"
#include "data/names.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define SHARD_NAMES "shard-+([0-9]).@(tar|tar.gz|tar.zst|zip)"
#define GENERATED_NAMES                                                                            \
    "@(shapes|scenes|clutter|streets|blocks|flight)-+([0-9])-+([0-9])"                             \
    ".@(png|jpg|seg.png|depth.npy|json)"

enum { BLOCK = 512, READ_SIZE = 1 << 16, HASH_DIGITS = 16 };
/* Our members have no time, which a zip turns into the start of 1980 in some time zone. */
enum { LATEST_TIME = 315532800 + 86400 };

/* NULL unless it opens. A `raw` archive has one member, the file itself less its compression. */
static Archive *open_reader(const char *path, bool raw, Arena *arena) {
    Archive *reader = archive_reader_new(arena);
    archive_read_support_filter_gzip(reader);
    archive_read_support_filter_zstd(reader);
    if (raw) {
        archive_read_support_format_raw(reader);
    } else {
        archive_read_support_format_zip_seekable(reader);
        archive_read_support_format_tar(reader);
        archive_read_set_format_option(reader, "tar", "read_concatenated_archives", "1");
    }
    return archive_read_open_filename(reader, path, READ_SIZE) == ARCHIVE_OK ? reader : NULL;
}

/* Scripts also write members without a time or an owner, but not in libarchive's spelling. */
static bool starts_as_ours(const char *path, Arena *arena) {
    enum { TAR_OWNERS_AT = 108, ZIP_FLAGS_AT = 6, ZIP_SIZES_FOLLOW = 8 };
    static const char TAR_OWNERS[] = "000000 \0"
                                     "000000 ",
                      ZIP_OWNERS[] = "ux\13\0\1\4\0\0\0\0\4\0\0\0";
    char head[2 * BLOCK] = "";
    ArchiveEntry *entry;
    Archive *reader = open_reader(path, true, arena);
    if (!reader || archive_read_next_header(reader, &entry) != ARCHIVE_OK ||
        archive_read_data(reader, head, sizeof head) <= 0)
        return false;
    return !memcmp(head + TAR_OWNERS_AT, TAR_OWNERS, sizeof TAR_OWNERS) ||
           (!memcmp(head, "PK\3\4", 4) && head[ZIP_FLAGS_AT] & ZIP_SIZES_FOLLOW &&
            memmem(head, sizeof head, ZIP_OWNERS, sizeof ZIP_OWNERS));
}

/* A model is written in the same way, but starts with no photograph. */
static bool holds_only_our_samples(const char *path, Arena *arena) {
    Archive *reader = open_reader(path, false, arena);
    ArchiveEntry *entry;
    Error unused;
    if (!reader || !archive_next(reader, &entry, &unused) || !entry ||
        name_parts(archive_entry_pathname(entry)).role != PART_PHOTO)
        return false;
    while (entry && archive_entry_mtime(entry) <= LATEST_TIME)
        if (!archive_next(reader, &entry, &unused))
            return false;
    return !entry;
}

bool archive_is_ours(const char *path, Arena *arena) {
    ArenaMark mark = arena_mark(arena);
    bool ours = starts_as_ours(path, arena) && holds_only_our_samples(path, arena);
    arena_rewind(arena, mark);
    return ours;
}

typedef struct {
    char digits[HASH_DIGITS + 1];
} Digest;

static Digest digest_of(const char *name, Bytes content) {
    Digest digest;
    snprintf(digest.digits, sizeof digest.digits, "%016" PRIx64,
             hash_bytes(hash_text(0, name), content.data, content.size));
    return digest;
}

static void add_digits(json_t *manifest, const char *digits) {
    if (json_object_setn_new_nocheck(manifest, digits, HASH_DIGITS, json_null()))
        out_of_memory();
}

void manifest_add(json_t *manifest, const char *name, Bytes content) {
    add_digits(manifest, digest_of(name, content).digits);
}

json_t *manifest_read(const char *folder, Arena *arena) {
    json_t *manifest = json_keep(arena, json_object());
    Bytes file;
    Error unused;
    if (file_read(path_join(folder, MANIFEST_NAME, arena), SIZE_MAX, arena, &file, &unused))
        for (size_t at = 0; at + HASH_DIGITS < file.size; at += HASH_DIGITS + 1)
            add_digits(manifest, (const char *)file.data + at);
    return manifest;
}

bool manifest_write(const json_t *manifest, const char *folder, Arena *arena, Error *error) {
    const char *path = path_join(folder, MANIFEST_NAME, arena), *digits;
    Buffer lines = {.arena = arena};
    json_t *unused;
    json_object_foreach ((json_t *)manifest, digits, unused)
        buffer_printf(&lines, "%s\n", digits);
    if (!lines.size)
        unlink(path);
    return !lines.size || file_write(path, buffer_bytes(&lines), FILE_PLAIN, arena, error);
}

bool set_file_is_ours(const char *folder, const char *name, const json_t *manifest, Arena *arena) {
    if (!fnmatch(GENERATED_NAMES, name, FNM_EXTMATCH))
        return true;
    ArenaMark mark = arena_mark(arena);
    const char *path = path_join(folder, name, arena);
    Bytes content;
    Error unused;
    bool ours = !fnmatch(SHARD_NAMES, name, FNM_EXTMATCH)
                    ? archive_is_ours(path, arena)
                    : json_object_size(manifest) &&
                          file_read(path, LIMIT_MEMBER_BYTES, arena, &content, &unused) &&
                          json_object_get(manifest, digest_of(name, content).digits);
    arena_rewind(arena, mark);
    return ours;
}
