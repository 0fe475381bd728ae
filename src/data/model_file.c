#include "data/model_file.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/input_limits.h"
#include "base/numeric.h"
#include "data/archives.h"

#include <endian.h>
#include <fnmatch.h>
#include <libdeflate.h>
#include <string.h>

static const char description_name[] = "model.json", array_suffix[] = ".npy";

/* Inflating takes about a millisecond for each 100 kB of packed bytes, at every start of the
 * predictor, while stored bytes cost next to nothing. */
enum { PACKED_BUDGET = 100 * 1000 };
enum { USUAL_BYTES = 1 << 24 };

static Section empty_model(json_t *json, Arena *arena) {
    ArraySet *set = NEW_ZERO(arena, ArraySet, 1);
    set->arena = arena;
    set->root = json;
    return (Section){json, "", set};
}

Section model_file_new(Arena *arena) {
    Section model = empty_model(json_keep(arena, json_object()), arena);
    section_set(model, "{s:s, s:i}", "format", "strata", "version", FIRST_FORMAT_VERSION);
    return model;
}

static json_int_t version_of(const json_t *description) {
    return json_integer_value(json_object_get(description, "version"));
}

void model_file_needs(Section model, int version) {
    section_set(model, "{s:I}", "version", MAX(version_of(model.json), version));
}

/* The size under a code for single bytes, which deflate about reaches on arrays of numbers. */
static size_t packed_size_estimate(Bytes bytes) {
    size_t counts[256] = {0};
    for (size_t i = 0; i < bytes.size; i++)
        counts[((const uint8_t *)bytes.data)[i]]++;
    double bits = 0;
    for (size_t value = 0; value < COUNT_OF(counts); value++)
        if (counts[value])
            bits += (double)counts[value] * log2((double)bytes.size / (double)counts[value]);
    return (size_t)(bits / 8);
}

static void put_member(Archive *zip, const char *name, Bytes bytes, size_t *budget) {
    size_t packed = *budget ? packed_size_estimate(bytes) : SIZE_MAX;
    if (packed <= *budget && packed <= bytes.size / 5 * 4) {
        archive_write_zip_set_compression_deflate(zip);
        *budget -= packed;
    } else {
        archive_write_zip_set_compression_store(zip);
    }
    Error error;
    if (!archive_put(zip, name, bytes, &error))
        out_of_memory();
}

static la_ssize_t append_output(Archive *zip, void *buffer, const void *data, size_t size) {
    (void)zip;
    buffer_append(buffer, data, size);
    return (la_ssize_t)size;
}

/* Of every member's header, less its name: the fixed part, and extra fields like the first's. */
static size_t header_size(const Buffer *zip) {
    enum { FIXED = 30 };
    uint16_t extra;
    memcpy(&extra, zip->data + FIXED - sizeof extra, sizeof extra);
    return FIXED + le16toh(extra);
}

Bytes model_file_encode(Section model, Arena *arena) {
    Buffer *file = NEW_ZERO(arena, Buffer, 1);
    file->arena = arena;
    Archive *zip = archive_writer_new(arena);
    archive_write_set_format_zip(zip);
    archive_write_set_bytes_per_block(zip, 0);
    if (archive_write_open(zip, file, NULL, append_output, NULL) != ARCHIVE_OK)
        out_of_memory();
    bool is_mapped = version_of(model.json) >= MAPPED_FORMAT_VERSION;
    size_t budget = is_mapped ? 0 : PACKED_BUDGET;
    put_member(zip, description_name, json_text(model.json, true, 17, arena), &budget);
    for (size_t i = 0; i < model.set->arrays.count; i++) {
        const NamedArray *named = &model.set->arrays.items[i];
        const char *name = arena_printf(arena, "%s%s", named->name, array_suffix);
        size_t offset = is_mapped ? file->size + header_size(file) + strlen(name) : 0;
        put_member(zip, name, npy_encode_at(&named->array, offset, arena), &budget);
    }
    if (archive_write_close(zip) != ARCHIVE_OK)
        out_of_memory();
    return buffer_bytes(file);
}

static bool is_wanted(const char *name) {
    const char *suffix = strrchr(name, '.');
    return !strcmp(name, description_name) || (suffix && !strcmp(suffix, array_suffix));
}

static bool add_member(const char *name, Bytes bytes, Section *model, Error *error) {
    Arena *arena = model->set->arena;
    if (!strcmp(name, description_name)) {
        model->json = model->set->root = json_parse(bytes, arena, error);
        return model->json != NULL;
    }
    const char *suffix = strrchr(name, '.');
    NamedArray named = {.name = arena_printf(arena, "%.*s", (int)(suffix - name), name)};
    if (!npy_decode(bytes, arena, &named.array, error))
        return false;
    if (!array_is_finite(&named.array))
        return fail(error, "holds a number that is not finite");
    if ((uintptr_t)named.array.data % ARENA_ALIGNMENT)
        named.array.data = arena_copy(arena, named.array.data, array_bytes(&named.array), 1);
    PUSH(arena, model->set->arrays, named);
    return true;
}

static bool read_member(Archive *zip, const char *name, size_t size, Section *model, Error *error) {
    if (!strcmp(name, description_name) && size > LIMIT_JSON_BYTES)
        return fail(error, "has %zu bytes, past the limit of %d", size, LIMIT_JSON_BYTES);
    void *data = NEW(model->set->arena, char, size);
    return archive_take(zip, size, data, error) &&
           add_member(name, (Bytes){data, size}, model, error);
}

static bool check_version(const json_t *json, Error *error) {
    const char *format;
    json_int_t version;
    if (!json_fields(json, error, "{s:s, s:I}", "format", &format, "version", &version) ||
        strcmp(format, "strata") != 0)
        return fail(error, "is not a Strata model: it has no %s that says so", description_name);
    if (version < FIRST_FORMAT_VERSION || version > NEWEST_FORMAT_VERSION)
        return fail(error, "has format version %lld, but this Strata reads versions up to %d",
                    (long long)version, NEWEST_FORMAT_VERSION);
    return true;
}

static Archive *open_zip(Bytes file, const char *options, Arena *arena, Error *error) {
    Archive *zip = archive_reader_new(arena);
    archive_read_support_format_zip_seekable(zip);
    archive_read_set_options(zip, options);
    if (file.size && archive_read_open_memory(zip, file.data, file.size) == ARCHIVE_OK)
        return zip;
    error_set(error, STATUS_FAILED, "is not a Strata model, or is cut short");
    return NULL;
}

/* Reads the members into `model` while they come to `most` bytes, and past that only adds up their
 * sizes. */
static bool read_members(Bytes file, size_t most, Arena *arena, Section *model, size_t *total,
                         Error *error) {
    *model = empty_model(NULL, arena);
    *total = 0;
    Archive *zip = open_zip(file, "", arena, error);
    ArchiveEntry *entry;
    for (size_t count = 0; zip && archive_next(zip, &entry, error); count++) {
        if (!entry)
            return true;
        size_t size = (size_t)archive_entry_size(entry);
        if (size > LIMIT_MODEL_BYTES - *total || count > LIMIT_MODEL_ARRAYS)
            return fail(error, "unpacks to past the limit of %d bytes in %d arrays",
                        LIMIT_MODEL_BYTES, LIMIT_MODEL_ARRAYS);
        *total += size;
        const char *name = archive_entry_pathname(entry);
        if (*total <= most && is_wanted(name) && !read_member(zip, name, size, model, error))
            return fail_in(error, "%s", name);
    }
    return false;
}

/* A large model is read again once it is known to be within the limits. */
bool model_file_decode(Bytes file, Arena *arena, Section *model, Error *error) {
    size_t total;
    return read_members(file, USUAL_BYTES, arena, model, &total, error) &&
           (total <= USUAL_BYTES || read_members(file, total, arena, model, &total, error)) &&
           check_version(model->json, error);
}

/* A member that is stored as we write it: as it is, and followed by a mark and its checksum, which
 * libdeflate computes several times as fast as libarchive would. */
static bool find_sound_member(Archive *zip, Bytes file, size_t size, Bytes *member) {
    la_int64_t offset;
    uint32_t trailer[2];
    if (archive_read_data_block(zip, &member->data, &member->size, &offset) != ARCHIVE_OK)
        return false;
    size_t start = (uintptr_t)member->data - (uintptr_t)file.data;
    if (member->size != size || start > file.size || file.size - start < size + sizeof trailer)
        return false;
    memcpy(trailer, (const char *)member->data + size, sizeof trailer);
    return !memcmp(trailer, "PK\7\10", sizeof *trailer) &&
           le32toh(trailer[1]) == libdeflate_crc32(0, member->data, size);
}

/* Takes a sound file of the mapped format without copying its arrays. For any other file, such as
 * one that was packed again, model_file_decode has the answer. */
static bool borrow_members(Bytes file, Arena *arena, Section *model) {
    Error ignored;
    *model = empty_model(NULL, arena);
    Archive *zip = open_zip(file, "zip:ignorecrc32", arena, &ignored);
    ArchiveEntry *entry;
    for (size_t count = 0;
         zip && count <= LIMIT_MODEL_ARRAYS && archive_next(zip, &entry, &ignored); count++) {
        if (!entry)
            return check_version(model->json, &ignored);
        const char *name = archive_entry_pathname(entry);
        Bytes member;
        if (!is_wanted(name) ||
            !find_sound_member(zip, file, (size_t)archive_entry_size(entry), &member) ||
            !add_member(name, member, model, &ignored) ||
            version_of(model->json) < MAPPED_FORMAT_VERSION)
            break;
    }
    return false;
}

/* Of any version, and whatever the state of its arrays. */
static bool is_model(const char *path, Arena *arena) {
    Archive *zip = archive_reader_new(arena);
    archive_read_support_format_zip(zip);
    char start[64] = "";
    ArchiveEntry *entry;
    return archive_read_open_filename(zip, path, BUFSIZ) == ARCHIVE_OK &&
           archive_read_next_header(zip, &entry) == ARCHIVE_OK &&
           archive_read_data(zip, start, sizeof start - 1) > 0 &&
           !fnmatch("{*\"format\":*\"strata\"*", start, 0);
}

const FileKind MODEL_FILE = {"a model", .recognise = is_model};

bool model_file_read(const char *path, Arena *arena, Section *model, Error *error) {
    Arena *mapping = arena_child(arena);
    Bytes file;
    if (!file_map(path, LIMIT_MODEL_BYTES, mapping, &file, error))
        return false;
    ArenaMark mark = arena_mark(arena);
    if (borrow_members(file, arena, model))
        return true;
    arena_rewind(arena, mark);
    bool done = model_file_decode(file, arena, model, error) || fail_in(error, "%s", path);
    arena_free(mapping);
    return done;
}
