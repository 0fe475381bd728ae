#include "image/formats.h"

#include "base/simd.h"

#include <png.h>
#include <string.h>

typedef enum { READ_HEADER, READ_PHOTO, READ_MASK, READ_LEVELS } Purpose;

typedef struct {
    png_structp png;
    png_infop info;
    Bytes unread;
    Error *error;
    StoredHeader header;
    size_t cell; /* bytes a pixel */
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
    if (purpose == READ_PHOTO) {
        png_set_expand(png);
        png_set_strip_16(png);
        png_set_gray_to_rgb(png);
    }
    png_set_packing(png);
    png_set_strip_alpha(png);
    return true;
}

static bool read_chunks(Decoder *decoder, Purpose purpose, Arena *arena) {
    png_structp png = decoder->png;
    png_set_read_fn(png, &decoder->unread, take_bytes);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    /* Text and colour profiles are of no use here, and can inflate to any size. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, (png_const_bytep) "eXIf", 1);
#ifdef PNG_IGNORE_ADLER32
    /* Each chunk's CRC already covers the same bytes. Since 1.6.41 few builds have this option. */
    png_set_option(png, PNG_IGNORE_ADLER32, PNG_OPTION_ON);
#endif
    png_read_info(png, decoder->info);
    size_t width = png_get_image_width(png, decoder->info);
    size_t height = png_get_image_height(png, decoder->info);
    if (!raster_check_size(width, height, decoder->error))
        return false;
    png_uint_32 exif_size = 0;
    png_bytep exif = NULL;
    png_get_eXIf_1(png, decoder->info, &exif_size, &exif);
    decoder->header = (StoredHeader){(int)width, (int)height, {exif, exif_size}};
    if (purpose == READ_HEADER)
        return true;
    if (!choose_transforms(decoder, purpose))
        return false;
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, decoder->info);
    size_t stride = png_get_rowbytes(png, decoder->info);
    decoder->cell = stride / width;
    decoder->pixels = arena_alloc(arena, height, stride);
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < height; y++)
            png_read_row(png, decoder->pixels + y * stride, NULL);
    png_read_end(png, NULL);
    return true;
}

static const Decoder *decode(Bytes file, Purpose purpose, Arena *arena, Error *error) {
    if (!expect_png(file, error))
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

bool png_stored_header(Bytes file, Arena *arena, StoredHeader *header, Error *error) {
    const Decoder *decoder = decode(file, READ_HEADER, arena, error);
    if (decoder)
        *header = decoder->header;
    return decoder != NULL;
}

bool png_stored_image(Bytes file, Arena *arena, Image *image, Error *error) {
    const Decoder *decoder = decode(file, READ_PHOTO, arena, error);
    if (decoder)
        *image = (Image){decoder->header.width, decoder->header.height, decoder->pixels};
    return decoder != NULL;
}

KERNEL static void widen_ids(const uint8_t *restrict bytes, size_t cell, size_t count,
                             int32_t *restrict ids) {
    if (cell == 1)
        for (size_t i = 0; i < count; i++)
            ids[i] = bytes[i];
    else if (cell == 2)
        for (size_t i = 0; i < count; i++)
            ids[i] = bytes[2 * i] << 8 | bytes[2 * i + 1];
    else
        for (size_t i = 0; i < count; i++)
            ids[i] = bytes[3 * i] << 16 | bytes[3 * i + 1] << 8 | bytes[3 * i + 2];
}

bool mask_decode(Bytes file, Arena *arena, LabelMap *mask, Error *error) {
    const Decoder *decoder = decode(file, READ_MASK, arena, error);
    if (!decoder)
        return false;
    *mask = label_map_new(arena, decoder->header.width, decoder->header.height);
    widen_ids(decoder->pixels, decoder->cell, PIXELS(*mask), mask->ids);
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
