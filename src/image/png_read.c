#include "image/formats.h"

#include "base/simd.h"
#include "image/mask_alpha.h"
#include "image/signature.h"
#include "image/stored_pixels.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

typedef enum { READ_HEADER, READ_PHOTO, READ_MASK, READ_LEVELS } Purpose;

typedef struct {
    png_structp png;
    png_infop info;
    Bytes unread;
    Error *error;
    StoredHeader header;
    size_t cell;        /* bytes a pixel */
    size_t alpha_bytes; /* the last of them */
    uint8_t *pixels;
} Decoder;

static void abandon_decoding(png_structp png, const char *text) {
    Decoder *decoder = png_get_error_ptr(png);
    error_set(decoder->error, STATUS_FAILED, "cannot decode the PNG: %s", text);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, const char *text) {
    (void)png, (void)text;
}

static void take_bytes(png_structp png, png_bytep data, size_t size) {
    Bytes *unread = png_get_io_ptr(png);
    if (size > unread->size)
        png_error(png, "it is cut short");
    memcpy(data, unread->data, size);
    *unread = (Bytes){(const char *)unread->data + size, unread->size - size};
}

static void destroy_decoder(void *object) {
    Decoder *decoder = object;
    png_destroy_read_struct(&decoder->png, &decoder->info, NULL);
}

static bool choose_transforms(Decoder *decoder, Purpose purpose) {
    png_structp png = decoder->png;
    int depth = png_get_bit_depth(png, decoder->info);
    bool coloured = png_get_color_type(png, decoder->info) & PNG_COLOR_MASK_COLOR;
    if (purpose == READ_LEVELS && (coloured || depth != 16))
        return fail(decoder->error, "is %d-bit %s, but depth must be 16-bit grey", depth,
                    coloured ? "colour" : "grey");
    if (purpose == READ_MASK && coloured && depth == 16)
        return fail(decoder->error, "is 16-bit colour, but a mask's colours must be 8-bit");
    if (purpose == READ_PHOTO)
        png_set_expand(png);
    png_set_packing(png);
    if (purpose == READ_LEVELS)
        png_set_strip_alpha(png);
    return true;
}

static bool read_chunks(Decoder *decoder, Purpose purpose, Arena *arena) {
    png_structp png = decoder->png;
    png_set_read_fn(png, &decoder->unread, take_bytes);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    /* Text and colour profiles can inflate to any size. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
#ifdef PNG_IGNORE_ADLER32
    /* Each chunk's CRC already covers the same bytes. Since 1.6.41 few builds have this option. */
    png_set_option(png, PNG_IGNORE_ADLER32, PNG_OPTION_ON);
#endif
    png_read_info(png, decoder->info);
    size_t width = png_get_image_width(png, decoder->info);
    size_t height = png_get_image_height(png, decoder->info);
    if (!raster_check_size(width, height, decoder->error))
        return false;
    decoder->header = (StoredHeader){.width = (int)width, .height = (int)height};
    if (purpose == READ_HEADER)
        return true;
    if (!choose_transforms(decoder, purpose))
        return false;
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, decoder->info);
    size_t stride = png_get_rowbytes(png, decoder->info);
    decoder->cell = stride / width;
    if (png_get_color_type(png, decoder->info) & PNG_COLOR_MASK_ALPHA)
        decoder->alpha_bytes = png_get_bit_depth(png, decoder->info) / 8;
    decoder->pixels = arena_alloc(arena, height, stride);
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < height; y++)
            png_read_row(png, decoder->pixels + y * stride, NULL);
    png_read_end(png, NULL);
    return true;
}

static const Decoder *decode(Bytes file, Purpose purpose, Arena *arena, Error *error) {
    if (image_format(file) != FORMAT_PNG && !wrong_format(file, "PNG", error))
        return NULL;
    Decoder *volatile decoder = NEW(arena, Decoder, 1);
    *decoder = (Decoder){.unread = file, .error = error};
    arena_defer(arena, destroy_decoder, decoder);
    decoder->png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, decoder, abandon_decoding, ignore_warning);
    decoder->info = png_create_info_struct(decoder->png);
    if (!decoder->info)
        out_of_memory();
    if (setjmp(png_jmpbuf(decoder->png)))
        return NULL;
    return read_chunks(decoder, purpose, arena) ? decoder : NULL;
}

/* What follows `label` in the first chunk of this type that starts with it. libpng reaches a chunk
 * after the pixels only by inflating them. */
static Bytes find_chunk(Bytes file, const char *type, const char *label, size_t label_size) {
    enum { SIGNATURE = 8, LENGTH = 4, TYPE = 4, CRC = 4, FRAME = LENGTH + TYPE + CRC };
    for (size_t at = SIGNATURE, size; at + FRAME <= file.size; at += FRAME + size) {
        const uint8_t *chunk = (const uint8_t *)file.data + at, *data = chunk + LENGTH + TYPE;
        size = png_get_uint_32(chunk);
        if (size > file.size - at - FRAME || !memcmp(chunk + LENGTH, "IEND", TYPE))
            break;
        if (!memcmp(chunk + LENGTH, type, TYPE) && size >= label_size &&
            !memcmp(data, label, label_size))
            return (Bytes){data + label_size, size - label_size};
    }
    return (Bytes){0};
}

static bool read_stored_header(Bytes file, Arena *arena, StoredHeader *header, Error *error) {
    static const char xmp[] = "XML:com.adobe.xmp";
    const Decoder *decoder = decode(file, READ_HEADER, arena, error);
    if (!decoder)
        return false;
    *header = decoder->header;
    header->tags = exif_tags(find_chunk(file, "eXIf", "", 0), arena);
    header->xmp = find_chunk(file, "iTXt", xmp, sizeof xmp);
    return true;
}

static bool read_photo(Bytes file, size_t least_pixels, Arena *arena, Cutout *photo, Error *error) {
    (void)least_pixels;
    const Decoder *decoder = decode(file, READ_PHOTO, arena, error);
    if (!decoder)
        return false;
    int channels = png_get_channels(decoder->png, decoder->info);
    StoredPixels pixels = {decoder->header.width, decoder->header.height, channels,
                           (int)decoder->cell / channels, .samples = decoder->pixels};
    return stored_pixels_photo(pixels, arena, photo, error);
}

const PhotoReader PNG_READER = {read_stored_header, read_photo};

/* Joins `size` bytes of each cell, high byte first. */
static INLINE void join_bytes(const uint8_t *restrict bytes, size_t cell, size_t size, size_t count,
                              int32_t *restrict ids) {
    for (size_t i = 0; i < count; i++) {
        int32_t id = 0;
        for (size_t byte = 0; byte < size; byte++)
            id = id << 8 | bytes[i * cell + byte];
        ids[i] = id;
    }
}

KERNEL static void widen_ids(const uint8_t *restrict bytes, size_t cell, size_t size, size_t count,
                             int32_t *restrict ids) {
    if (cell == 1)
        join_bytes(bytes, 1, 1, count, ids);
    else if (cell == 2 && size == 2)
        join_bytes(bytes, 2, 2, count, ids);
    else if (cell == 3)
        join_bytes(bytes, 3, 3, count, ids);
    else
        join_bytes(bytes, cell, size, count, ids);
}

bool mask_decode(Bytes file, Arena *arena, LabelMap *mask, Error *error) {
    const Decoder *decoder = decode(file, READ_MASK, arena, error);
    if (!decoder)
        return false;
    size_t cell = decoder->cell, id_bytes = cell - decoder->alpha_bytes;
    *mask = label_map_new(arena, decoder->header.width, decoder->header.height);
    widen_ids(decoder->pixels, cell, id_bytes, PIXELS(*mask), mask->ids);
    if (decoder->alpha_bytes) {
        LabelMap alpha = label_map_new(arena, mask->width, mask->height);
        widen_ids(decoder->pixels + id_bytes, cell, decoder->alpha_bytes, PIXELS(alpha), alpha.ids);
        *mask = mask_with_alpha(*mask, alpha, arena);
    }
    return true;
}

bool levels_decode(Bytes file, Arena *arena, Plane *levels, Error *error) {
    const Decoder *decoder = decode(file, READ_LEVELS, arena, error);
    if (!decoder)
        return false;
    *levels = plane_new(arena, decoder->header.width, decoder->header.height);
    for (size_t i = 0; i < PIXELS(*levels); i++)
        levels->values[i] = (float)(decoder->pixels[2 * i] << 8 | decoder->pixels[2 * i + 1]);
    return true;
}

double png_depth_scale(Bytes file) {
    Bytes text = find_chunk(file, "tEXt", DEPTH_SCALE_KEYWORD, sizeof DEPTH_SCALE_KEYWORD);
    char digits[32] = "", *end;
    if (!text.size || text.size >= sizeof digits)
        return NAN;
    memcpy(digits, text.data, text.size);
    double scale = strtod(digits, &end);
    return !*end && scale > 0 && isfinite(scale) ? scale : NAN;
}
