#include "image/formats.h"

#include "base/buffer.h"
#include "base/simd.h"

#include <math.h>
#include <png.h>
#include <zlib.h>

typedef struct {
    png_structp png;
    png_infop info;
    Buffer output;
} Encoder;

/* Nothing else can go wrong with a valid raster. */
static void abandon_encoding(png_structp png, const char *text) {
    (void)png, (void)text;
    out_of_memory();
}

static void put_bytes(png_structp png, png_bytep data, size_t size) {
    buffer_append(png_get_io_ptr(png), data, size);
}

static void flush_nothing(png_structp png) {
    (void)png;
}

static void destroy_encoder(void *object) {
    Encoder *encoder = object;
    png_destroy_write_struct(&encoder->png, &encoder->info);
}

/* `cell` is the bytes of a pixel: 1 and 2 are grey, high byte first, and 3 is RGB. One fixed filter
 * and run-length matching are several times as fast as libpng's defaults, for files little larger.
 */
static Bytes encode(const uint8_t *pixels, int width, int height, int cell, int filter,
                    const png_text *text, Arena *arena) {
    Encoder *encoder = NEW(arena, Encoder, 1);
    *encoder = (Encoder){.output.arena = arena};
    arena_defer(arena, destroy_encoder, encoder);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, abandon_encoding, NULL);
    encoder->png = png;
    encoder->info = png_create_info_struct(png);
    if (!encoder->info)
        out_of_memory();
    png_set_write_fn(png, &encoder->output, put_bytes, flush_nothing);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, filter);
    png_set_compression_level(png, Z_BEST_SPEED);
    png_set_compression_strategy(png, Z_RLE);
    png_set_IHDR(png, encoder->info, width, height, cell == 2 ? 16 : 8,
                 cell == 3 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_text(png, encoder->info, text, text != NULL);
    png_write_info(png, encoder->info);
    for (size_t y = 0; y < (size_t)height; y++)
        png_write_row(png, pixels + y * width * cell);
    png_write_end(png, NULL);
    destroy_encoder(encoder);
    return buffer_bytes(&encoder->output);
}

Bytes png_from_image(Image image, Arena *arena) {
    return encode(image.rgb, image.width, image.height, 3, PNG_FILTER_UP, NULL, arena);
}

Bytes png_from_bytes(BytePlane plane, Arena *arena) {
    return encode(plane.values, plane.width, plane.height, 1, PNG_FILTER_NONE, NULL, arena);
}

Bytes png_from_levels(const uint16_t *levels, int width, int height, double depth_scale,
                      Arena *arena) {
    size_t count = (size_t)width * height;
    uint8_t *bytes = NEW(arena, uint8_t, 2 * count);
    for (size_t i = 0; i < count; i++) {
        bytes[2 * i] = (uint8_t)(levels[i] >> 8);
        bytes[2 * i + 1] = (uint8_t)levels[i];
    }
    char keyword[] = DEPTH_SCALE_KEYWORD;
    png_text unit = {.compression = PNG_TEXT_COMPRESSION_NONE,
                     .key = keyword,
                     .text = arena_printf(arena, "%.17g", depth_scale)};
    return encode(bytes, width, height, 2, PNG_FILTER_UP, isnan(depth_scale) ? NULL : &unit, arena);
}

static INLINE void narrow_ids(LabelMap mask, int cell, uint8_t *restrict bytes) {
    for (size_t i = 0; i < PIXELS(mask); i++)
        for (int byte = 0; byte < cell; byte++)
            bytes[i * cell + byte] = (uint8_t)(mask.ids[i] >> 8 * (cell - 1 - byte));
}

Bytes png_from_mask(LabelMap mask, Arena *arena) {
    int32_t used_bits = 0;
    for (size_t i = 0; i < PIXELS(mask); i++)
        used_bits |= mask.ids[i];
    int cell = used_bits >> 16 ? 3 : used_bits >> 8 ? 2 : 1;
    uint8_t *bytes = arena_alloc(arena, PIXELS(mask), cell);
    if (cell == 1)
        narrow_ids(mask, 1, bytes);
    else
        narrow_ids(mask, cell, bytes);
    return encode(bytes, mask.width, mask.height, cell, PNG_FILTER_UP, NULL, arena);
}
