#include "datasets/captures/map_file.h"

#include "base/input_limits.h"
#include "base/numeric.h"
#include "base/option.h"
#include "data/archives.h"
#include "image/codec.h"
#include "image/signature.h"

#include <fnmatch.h>
#include <string.h>

static bool matches(const char *pattern, const char *name) {
    return !fnmatch(pattern, name, FNM_EXTMATCH | FNM_CASEFOLD);
}

bool name_is_of_map(const char *name) {
    return matches("*.@(png|npy|npz|pfm|tif|tiff|exr)", name);
}

/* Lists the arrays' names, and takes the one at the place `wanted`, if there is one. */
static bool npz_scan(Bytes file, size_t wanted, Arena *arena, TextList *names, Bytes *member,
                     Error *error) {
    Archive *zip = archive_reader_new(arena);
    archive_read_support_format_zip_seekable(zip);
    if (archive_read_open_memory(zip, file.data, file.size) != ARCHIVE_OK)
        return archive_failure(zip, "the .npz is cut short or damaged", error);
    *names = (TextList){0};
    for (ArchiveEntry *entry; archive_next(zip, &entry, error);) {
        if (!entry)
            return true;
        if (names->count == wanted) {
            size_t size = (size_t)archive_entry_size(entry);
            if (size > LIMIT_MEMBER_BYTES)
                return fail(error, "its array has %zu bytes, past the limit of %d", size,
                            LIMIT_MEMBER_BYTES);
            void *data = NEW(arena, char, size);
            *member = (Bytes){data, size};
            return archive_take(zip, size, data, error);
        }
        const char *name = archive_entry_pathname(entry);
        PUSH(arena, *names, arena_printf(arena, "%s", name ? name : ""));
    }
    return false;
}

static bool npz_decode(Bytes file, RawMapKind kind, Arena *arena, Array *array, Error *error) {
    const char *pattern = kind == RAW_DEPTH ? "@(depth|depths|depth_map|disp|disparity).npy"
                                            : "@(mask|valid|valid_mask|depth_mask).npy";
    TextList names = {0};
    Bytes member = {0};
    if (!npz_scan(file, SIZE_MAX, arena, &names, &member, error))
        return false;
    size_t found = 0, wanted = 0;
    for (size_t i = 0; i < names.count; i++)
        if (matches(pattern, names.items[i]))
            found++, wanted = i;
    if (found != 1 && names.count != 1)
        return fail(error, "holds %zu arrays: it must hold one, or just one that is named %s",
                    names.count, kind == RAW_DEPTH ? "depth or disparity" : "mask or valid");
    return npz_scan(file, wanted, arena, &names, &member, error) &&
           npy_decode(member, arena, array, error);
}

static bool tiff_decode(Bytes file, Arena *arena, Array *array, Error *error) {
    static const struct {
        char kind;
        int bytes;
        ArrayType type;
    } TYPES[] = {{'u', 1, ARRAY_U8},  {'u', 2, ARRAY_U16}, {'u', 4, ARRAY_U32}, {'u', 8, ARRAY_U64},
                 {'i', 1, ARRAY_I8},  {'i', 2, ARRAY_I16}, {'i', 4, ARRAY_I32}, {'i', 8, ARRAY_I64},
                 {'f', 2, ARRAY_F16}, {'f', 4, ARRAY_F32}, {'f', 8, ARRAY_F64}};
    StoredNumbers stored;
    if (!tiff_read_numbers(file, arena, &stored, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(TYPES); i++) {
        if (TYPES[i].kind == stored.kind && TYPES[i].bytes == stored.bytes) {
            *array = (Array){
                TYPES[i].type, 3, {stored.height, stored.width, stored.channels}, stored.data};
            return true;
        }
    }
    return fail(error, "the TIFF's kind of number is unsupported");
}

static bool same_value(float a, float b) {
    return a == b || (isnan(a) && isnan(b));
}

static bool flatten(Array array, RawMapKind kind, Arena *arena, RawMap *map, Error *error) {
    enum { COLOURS = 3, WITH_ALPHA = 4 };
    const size_t *shape = array.shape;
    int rank = array.rank;
    while (rank > 2 && *shape == 1) /* a batch of one */
        shape++, rank--;
    size_t channels = rank == 2 ? 1 : rank == 3 ? shape[2] : 0;
    if (channels != 1 && channels != COLOURS && channels != WITH_ALPHA)
        return fail(error, "must have rows and columns, with one number a pixel");
    map->integers = !array_holds_floats(&array);
    if (kind == RAW_DEPTH && map->integers && array_bytes(&array) == array_count(&array))
        return fail(error,
                    "has 8 bits a pixel, as a picture of a depth map has: import the map itself");
    if (!raster_check_size(shape[1], shape[0], error))
        return false;
    float *values = NEW(arena, float, array_count(&array));
    array_to_floats(&array, values);
    map->plane = (Plane){(int)shape[1], (int)shape[0], values};
    for (size_t i = 0; channels > 1 && i < PIXELS(map->plane); i++) {
        const float *pixel = values + i * channels;
        if (!same_value(pixel[0], pixel[1]) || !same_value(pixel[0], pixel[2]))
            return fail(error, "has colours, but must have one number a pixel");
        values[i] = pixel[0];
    }
    return true;
}

static bool png_decode(Bytes file, RawMapKind kind, Arena *arena, RawMap *map, Error *error) {
    map->integers = true;
    if (kind == RAW_DEPTH)
        return levels_decode(file, arena, &map->plane, error);
    LabelMap mask;
    if (!mask_decode(file, arena, &mask, error))
        return false;
    return flatten((Array){ARRAY_I32, 2, {mask.height, mask.width}, mask.ids}, kind, arena, map,
                   error);
}

static bool starts_with(Bytes file, const char *signature) {
    return file.size >= strlen(signature) && !memcmp(file.data, signature, strlen(signature));
}

bool raw_map_decode(Bytes file, RawMapKind kind, Arena *arena, RawMap *map, Error *error) {
    if (image_format(file) == FORMAT_PNG)
        return png_decode(file, kind, arena, map, error);
    Array array;
    bool decoded = npy_is(file)              ? npy_decode(file, arena, &array, error)
                   : starts_with(file, "PK") ? npz_decode(file, kind, arena, &array, error)
                   : image_format(file) == FORMAT_TIFF ? tiff_decode(file, arena, &array, error)
                   : starts_with(file, "v/1\1")        ? exr_decode(file, arena, &array, error)
                   : starts_with(file, "Pf") || starts_with(file, "PF")
                       ? pfm_decode(file, arena, &array, error)
                       : wrong_format(file, "PNG, .npy, .npz, PFM, TIFF or EXR", error);
    return decoded && flatten(array, kind, arena, map, error);
}
