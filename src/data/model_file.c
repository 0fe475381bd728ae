#include "data/model_file.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/input_limits.h"
#include "base/numeric.h"
#include "base/simd.h"
#include "data/archives.h"

#include <string.h>

static const char description_name[] = "model.json", array_suffix[] = ".npy";

/* Inflating takes about a millisecond for each 100 kB of packed bytes, at every start of the
 * predictor, while stored bytes cost next to nothing. */
enum { PACKED_BUDGET = 100 * 1000 };
enum { USUAL_BYTES = 1 << 24 };

static Section empty_model(json_t *json, Arena *arena) {
    ArraySet *set = NEW_ZERO(arena, ArraySet, 1);
    set->arena = arena;
    return (Section){json, "", set};
}

Section model_file_new(Arena *arena) {
    Section model = empty_model(json_keep(arena, json_object()), arena);
    section_set(model, "{s:s, s:i}", "format", "strata", "version", MODEL_FORMAT_VERSION);
    return model;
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
    size_t packed = packed_size_estimate(bytes);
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

Bytes model_file_encode(Section model, Arena *arena) {
    Buffer *file = NEW_ZERO(arena, Buffer, 1);
    file->arena = arena;
    Archive *zip = archive_writer_new(arena);
    archive_write_set_format_zip(zip);
    archive_write_set_bytes_in_last_block(zip, 1);
    if (archive_write_open(zip, file, NULL, append_output, NULL) != ARCHIVE_OK)
        out_of_memory();
    size_t budget = PACKED_BUDGET;
    put_member(zip, description_name, json_text(model.json, true, 17, arena), &budget);
    for (size_t i = 0; i < model.set->arrays.count; i++) {
        const NamedArray *named = &model.set->arrays.items[i];
        put_member(zip, arena_printf(arena, "%s%s", named->name, array_suffix),
                   npy_encode(&named->array, arena), &budget);
    }
    if (archive_write_close(zip) != ARCHIVE_OK)
        out_of_memory();
    return buffer_bytes(file);
}

KERNEL static bool all_finite(const Array *array) {
    size_t count = array_count(array);
    int faults = 0;
    if (array->type == ARRAY_F16)
        for (size_t i = 0; i < count; i++)
            faults |= (((const uint16_t *)array->data)[i] & 0x7c00) == 0x7c00;
    if (array->type == ARRAY_F32)
        for (size_t i = 0; i < count; i++)
            faults |= !isfinite(((const float *)array->data)[i]);
    if (array->type == ARRAY_F64)
        for (size_t i = 0; i < count; i++)
            faults |= !isfinite(((const double *)array->data)[i]);
    return !faults;
}

static bool read_member(Archive *zip, const char *name, size_t size, Section *model, Error *error) {
    Arena *arena = model->set->arena;
    bool describes = !strcmp(name, description_name);
    const char *suffix = strrchr(name, '.');
    if (!describes && (!suffix || strcmp(suffix, array_suffix) != 0))
        return true;
    if (describes && size > LIMIT_JSON_BYTES)
        return fail(error, "has %zu bytes, past the limit of %d", size, LIMIT_JSON_BYTES);
    void *data = NEW(arena, char, size);
    if (!archive_take(zip, size, data, error))
        return false;
    if (describes) {
        model->json = json_parse((Bytes){data, size}, arena, error);
        return model->json != NULL;
    }
    NamedArray named = {.name = arena_printf(arena, "%.*s", (int)(suffix - name), name)};
    if (!npy_decode((Bytes){data, size}, arena, &named.array, error))
        return false;
    if (!all_finite(&named.array))
        return fail(error, "holds a number that is not finite");
    if ((uintptr_t)named.array.data % ARENA_ALIGNMENT)
        named.array.data = arena_copy(arena, named.array.data, array_bytes(&named.array), 1);
    PUSH(arena, model->set->arrays, named);
    return true;
}

static bool check_version(const json_t *json, Error *error) {
    const char *format;
    json_int_t version;
    if (!json_fields(json, error, "{s:s, s:I}", "format", &format, "version", &version) ||
        strcmp(format, "strata") != 0)
        return fail(error, "is not a Strata model: it has no %s that says so", description_name);
    if (version != MODEL_FORMAT_VERSION)
        return fail(error, "has format version %lld, but this Strata reads version %d",
                    (long long)version, MODEL_FORMAT_VERSION);
    return true;
}

static Archive *open_zip(Bytes file, Arena *arena, Error *error) {
    Archive *zip = archive_reader_new(arena);
    archive_read_support_format_zip_seekable(zip);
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
    Archive *zip = open_zip(file, arena, error);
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
        if (*total <= most && !read_member(zip, name, size, model, error))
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

bool model_file_read(const char *path, Arena *arena, Section *model, Error *error) {
    Arena *scratch = arena_child(arena);
    Bytes file;
    bool done = file_read(path, LIMIT_MODEL_BYTES, scratch, &file, error) &&
                (model_file_decode(file, arena, model, error) || fail_in(error, "%s", path));
    arena_free(scratch);
    return done;
}
