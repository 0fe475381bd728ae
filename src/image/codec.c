#include "image/codec.h"

#include "base/input_limits.h"
#include "base/numeric.h"
#include "image/formats.h"
#include "image/orient.h"

#include <string.h>

typedef struct {
    const char *name;
    size_t offset;
    const char *signature;
} Format;

static const Format formats[] = {
    {"JPEG", 0, "\xff\xd8\xff"},
    {"PNG", 0, "\x89PNG"},
    {"WebP", 8, "WEBP"},
    {"AVIF", 4, "ftypavi"},
    {"camera raw", 4, "ftypcrx"},
    {"HEIC", 4, "ftyp"},
    {"TIFF or camera raw", 0, "II"},
    {"TIFF or camera raw", 0, "MM"},
    {"camera raw", 0, "FUJIFILM"},
    {"GIF", 0, "GIF8"},
    {"BMP", 0, "BM"},
    {"JPEG XL", 0, "\xff\x0a"},
    {"JPEG XL", 4, "JXL "},
    {"JPEG 2000", 4, "jP  "},
};
static const Format *const jpeg = &formats[0], *const png = &formats[1];

static const Format *format_of(Bytes file) {
    for (const Format *format = formats; format < formats + COUNT_OF(formats); format++) {
        size_t length = strlen(format->signature);
        if (file.size >= format->offset + length &&
            !memcmp((const char *)file.data + format->offset, format->signature, length))
            return format;
    }
    return NULL;
}

static bool wrong_format(Bytes file, const char *wanted, Error *error) {
    const Format *format = format_of(file);
    if (format)
        return fail(error, "is %s, which is unsupported: it must be %s", format->name, wanted);
    return file.size ? fail(error, "is not a %s image", wanted) : fail(error, "is empty");
}

bool expect_png(Bytes file, Error *error) {
    return format_of(file) == png || wrong_format(file, "PNG", error);
}

bool raster_check_size(size_t width, size_t height, Error *error) {
    if (!width || !height)
        return fail(error, "has no pixels");
    if (width > LIMIT_SIDE || height > LIMIT_SIDE || width * height > LIMIT_PIXELS)
        return fail(error, "is %zux%zu, past the limit of %d pixels and %d a side", width, height,
                    LIMIT_PIXELS, LIMIT_SIDE);
    return true;
}

bool photo_read_header(Bytes file, Arena *arena, PhotoHeader *header, Error *error) {
    const Format *format = format_of(file);
    if (format != jpeg && format != png)
        return wrong_format(file, "JPEG or PNG", error);
    ArenaMark mark = arena_mark(arena);
    StoredHeader stored = {0};
    bool done =
        (format == jpeg ? jpeg_stored_header : png_stored_header)(file, arena, &stored, error);
    if (done) {
        exif_describe(stored, arena, header);
        bool swaps = orientation_swaps_sides(header->orientation);
        header->width = swaps ? stored.height : stored.width;
        header->height = swaps ? stored.width : stored.height;
    }
    arena_rewind(arena, mark);
    return done;
}

bool photo_decode(Bytes file, size_t least_pixels, Arena *arena, Image *image, Error *error) {
    PhotoHeader header;
    if (!photo_read_header(file, arena, &header, error))
        return false;
    if (format_of(file) == jpeg ? !jpeg_stored_image(file, least_pixels, arena, image, error)
                                : !png_stored_image(file, arena, image, error))
        return false;
    *image = image_orient(*image, header.orientation, arena);
    return true;
}
