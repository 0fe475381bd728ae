/* The first page of a TIFF. */
#include "image/formats.h"

#include "base/late_library.h"
#include "base/numeric.h"
#include "config.h"
#include "image/stored_pixels.h"

#include <stdio.h>
#include <string.h>
#include <tiffio.h>

/* clang-format off */
#define FUNCTIONS(X, table) \
    X(table, TIFFOpenOptionsAlloc) \
    X(table, TIFFOpenOptionsFree) \
    X(table, TIFFOpenOptionsSetErrorHandlerExtR) \
    X(table, TIFFOpenOptionsSetWarningHandlerExtR) \
    X(table, TIFFClientOpenExt) \
    X(table, TIFFClose) \
    X(table, TIFFGetField) \
    X(table, TIFFGetFieldDefaulted) \
    X(table, TIFFReadEXIFDirectory) \
    X(table, TIFFIsTiled) \
    X(table, TIFFComputeTile) \
    X(table, TIFFComputeStrip) \
    X(table, TIFFReadEncodedTile) \
    X(table, TIFFReadEncodedStrip) \
    X(table, TIFFReadRGBAImageOriented)
/* clang-format on */
LATE_LIBRARY(tiff, TIFF_SONAME, FUNCTIONS, NULL);

typedef struct {
    Bytes file;
    uint64_t position;
    TIFF *handle;
    char complaint[256]; /* libtiff's first */
    uint32_t width, height;
    uint32_t block_width, block_height; /* of a tile or a strip */
    uint16_t bits, samples, photometric, planes, orientation;
    uint16_t format;
    bool has_alpha, premultiplied;
    bool as_numbers; /* not a photograph: any kind of number, in the machine's byte order */
} Decoder;

static tmsize_t read_bytes(thandle_t client, void *data, tmsize_t wanted) {
    Decoder *decoder = client;
    uint64_t start = MIN(decoder->position, (uint64_t)decoder->file.size);
    size_t size = MIN((uint64_t)wanted, decoder->file.size - start);
    memcpy(data, (const char *)decoder->file.data + start, size);
    decoder->position += size;
    return (tmsize_t)size;
}

static toff_t file_size(thandle_t client) {
    return ((Decoder *)client)->file.size;
}

static toff_t seek(thandle_t client, toff_t offset, int whence) {
    Decoder *decoder = client;
    offset += whence == SEEK_CUR ? decoder->position : whence == SEEK_END ? file_size(client) : 0;
    return decoder->position = offset;
}

static int close_nothing(thandle_t client) {
    (void)client;
    return 0;
}

__attribute__((format(printf, 4, 0))) static int
note_complaint(TIFF *handle, void *client, const char *module, const char *format, va_list values) {
    (void)handle, (void)module;
    Decoder *decoder = client;
    if (decoder && !*decoder->complaint)
        vsnprintf(decoder->complaint, sizeof decoder->complaint, format, values);
    return true;
}

static bool cannot_decode(const Decoder *decoder, Error *error) {
    return fail(error, "cannot decode the TIFF: %s",
                *decoder->complaint ? decoder->complaint : "it is cut short");
}

static void close_handle(void *handle) {
    tiff.TIFFClose(handle);
}

/* Raw files are TIFFs too, whose first page is a preview or the sensor's mosaic. */
static bool is_camera_raw(const Decoder *decoder) {
    uint32_t kind = 0;
    uint8_t *version;
    tiff.TIFFGetField(decoder->handle, TIFFTAG_SUBFILETYPE, &kind);
    return (kind & FILETYPE_REDUCEDIMAGE) || decoder->photometric == PHOTOMETRIC_CFA ||
           tiff.TIFFGetField(decoder->handle, TIFFTAG_DNGVERSION, &version);
}

static bool read_blocks_size(Decoder *decoder, Error *error) {
    enum { LARGEST_USUAL_TILE = 1 << 24 };
    decoder->block_width = decoder->width;
    if (!tiff.TIFFIsTiled(decoder->handle)) {
        tiff.TIFFGetFieldDefaulted(decoder->handle, TIFFTAG_ROWSPERSTRIP, &decoder->block_height);
        decoder->block_height = CLAMP(decoder->block_height, 1U, decoder->height);
        return true;
    }
    tiff.TIFFGetField(decoder->handle, TIFFTAG_TILEWIDTH, &decoder->block_width);
    tiff.TIFFGetField(decoder->handle, TIFFTAG_TILELENGTH, &decoder->block_height);
    size_t pixels = (size_t)decoder->block_width * decoder->block_height;
    return (pixels && pixels <= LARGEST_USUAL_TILE + PIXELS(*decoder)) ||
           fail(error, "the TIFF's tiles of %ux%u do not suit its size", decoder->block_width,
                decoder->block_height);
}

static bool read_layout(Decoder *decoder, Error *error) {
    enum { MOST_CHANNELS = 8 };
    TIFF *handle = decoder->handle;
    uint16_t extra_count, *extras;
    tiff.TIFFGetField(handle, TIFFTAG_IMAGEWIDTH, &decoder->width);
    tiff.TIFFGetField(handle, TIFFTAG_IMAGELENGTH, &decoder->height);
    tiff.TIFFGetFieldDefaulted(handle, TIFFTAG_BITSPERSAMPLE, &decoder->bits);
    tiff.TIFFGetFieldDefaulted(handle, TIFFTAG_SAMPLESPERPIXEL, &decoder->samples);
    tiff.TIFFGetFieldDefaulted(handle, TIFFTAG_PLANARCONFIG, &decoder->planes);
    tiff.TIFFGetFieldDefaulted(handle, TIFFTAG_ORIENTATION, &decoder->orientation);
    tiff.TIFFGetFieldDefaulted(handle, TIFFTAG_SAMPLEFORMAT, &decoder->format);
    tiff.TIFFGetFieldDefaulted(handle, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
    tiff.TIFFGetField(handle, TIFFTAG_PHOTOMETRIC, &decoder->photometric);
    decoder->premultiplied = extra_count && extras[0] == EXTRASAMPLE_ASSOCALPHA;
    decoder->has_alpha =
        decoder->premultiplied || (extra_count && extras[0] == EXTRASAMPLE_UNASSALPHA);
    if (is_camera_raw(decoder))
        return fail(error, "is camera raw, which is unsupported: it must be " PHOTO_FORMATS);
    bool is_unsigned = decoder->format == SAMPLEFORMAT_UINT || decoder->format == SAMPLEFORMAT_VOID;
    if (!decoder->as_numbers && (!is_unsigned || decoder->bits > 16))
        return fail(error, "holds signed, floating-point or 32-bit numbers, but a photograph's "
                           "must be unsigned, of up to 16 bits");
    if (decoder->samples > MOST_CHANNELS)
        return fail(error, "has %d channels, past the limit of %d", decoder->samples,
                    MOST_CHANNELS);
    return raster_check_size(decoder->width, decoder->height, error) &&
           read_blocks_size(decoder, error);
}

static Decoder *open_decoder(Bytes file, bool as_numbers, Arena *arena, Error *error) {
    if (!late_library_load(&tiff_library, error))
        return NULL;
    Decoder *decoder = NEW(arena, Decoder, 1);
    *decoder = (Decoder){.file = file, .photometric = UINT16_MAX, .as_numbers = as_numbers};
    TIFFOpenOptions *options = tiff.TIFFOpenOptionsAlloc();
    if (!options)
        out_of_memory();
    tiff.TIFFOpenOptionsSetErrorHandlerExtR(options, note_complaint, decoder);
    tiff.TIFFOpenOptionsSetWarningHandlerExtR(options, note_complaint, NULL);
    /* A file that is open for reading is never written, but libtiff wants a function for it. */
    decoder->handle = tiff.TIFFClientOpenExt("TIFF", "rm", decoder, read_bytes, read_bytes, seek,
                                             close_nothing, file_size, NULL, NULL, options);
    tiff.TIFFOpenOptionsFree(options);
    if (!decoder->handle && !cannot_decode(decoder, error))
        return NULL;
    *decoder->complaint = '\0';
    arena_defer(arena, close_handle, decoder->handle);
    return read_layout(decoder, error) ? decoder : NULL;
}

/* libexif reads only a file's first 64 kB. This leaves the picture's directory. */
static ExifTags read_camera_tags(TIFF *handle) {
    toff_t directory;
    if (!tiff.TIFFGetField(handle, TIFFTAG_EXIFIFD, &directory) ||
        !tiff.TIFFReadEXIFDirectory(handle, directory))
        return (ExifTags){0};
    uint32_t width = 0, height = 0;
    uint16_t focal_35mm = 0, unit = 0;
    float focal = 0, resolution = 0;
    char *lens;
    tiff.TIFFGetField(handle, EXIFTAG_PIXELXDIMENSION, &width);
    tiff.TIFFGetField(handle, EXIFTAG_PIXELYDIMENSION, &height);
    tiff.TIFFGetField(handle, EXIFTAG_FOCALLENGTH, &focal);
    tiff.TIFFGetField(handle, EXIFTAG_FOCALLENGTHIN35MMFILM, &focal_35mm);
    tiff.TIFFGetField(handle, EXIFTAG_FOCALPLANEXRESOLUTION, &resolution);
    tiff.TIFFGetField(handle, EXIFTAG_FOCALPLANERESOLUTIONUNIT, &unit);
    return (ExifTags){.width = width,
                      .height = height,
                      .focal = focal,
                      .focal_35mm = focal_35mm,
                      .sensor_resolution = resolution,
                      .resolution_unit = unit,
                      .names_lens = tiff.TIFFGetField(handle, EXIFTAG_LENSMODEL, &lens)};
}

static bool read_stored_header(Bytes file, Arena *arena, StoredHeader *header, Error *error) {
    const Decoder *decoder = open_decoder(file, false, arena, error);
    if (!decoder)
        return false;
    *header = (StoredHeader){.width = (int)decoder->width, .height = (int)decoder->height};
    uint32_t size;
    void *xmp;
    if (tiff.TIFFGetField(decoder->handle, TIFFTAG_XMLPACKET, &size, &xmp))
        header->xmp = (Bytes){NEW_COPY(arena, char, xmp, size), size};
    header->tags = read_camera_tags(decoder->handle);
    header->tags.orientation = decoder->orientation;
    return true;
}

/* Copies `count` pixels' first `channels` samples, which lie `step` samples apart. */
static void place_samples(const uint8_t *from, size_t step, size_t channels, size_t count,
                          StoredPixels pixels, uint8_t *to) {
    size_t cell = (size_t)pixels.channels * pixels.sample_bytes;
    if (pixels.sample_bytes == 1 && step == cell && channels == cell) {
        memcpy(to, from, count * cell);
        return;
    }
    for (size_t x = 0; x < count; x++, to += cell)
        for (size_t channel = 0; channel < channels; channel++)
            if (pixels.sample_bytes == 1) {
                to[channel] = from[x * step + channel];
            } else {
                uint16_t sample = ((const uint16_t *)from)[x * step + channel];
                to[2 * channel] = (uint8_t)(sample >> 8);
                to[2 * channel + 1] = (uint8_t)sample;
            }
}

static void place_numbers(const uint8_t *from, size_t step, size_t channels, size_t count,
                          StoredPixels pixels, uint8_t *to) {
    size_t size = (size_t)pixels.sample_bytes, cell = pixels.channels * size;
    if (step * size == cell)
        memcpy(to, from, count * cell);
    else
        for (size_t x = 0; x < count; x++)
            memcpy(to + x * cell, from + x * step * size, channels * size);
}

static bool read_block(const Decoder *decoder, uint32_t left, uint32_t top, uint16_t plane,
                       uint8_t *block, tmsize_t size) {
    TIFF *handle = decoder->handle;
    return size ==
           (tiff.TIFFIsTiled(handle)
                ? tiff.TIFFReadEncodedTile(
                      handle, tiff.TIFFComputeTile(handle, left, top, 0, plane), block, size)
                : tiff.TIFFReadEncodedStrip(handle, tiff.TIFFComputeStrip(handle, top, plane),
                                            block, size));
}

/* Grey or RGB, at all its bits. */
static bool read_samples(const Decoder *decoder, StoredPixels pixels, Arena *arena) {
    bool separate = decoder->planes == PLANARCONFIG_SEPARATE;
    size_t step = separate ? 1 : decoder->samples, channels = separate ? 1 : pixels.channels;
    size_t stride = decoder->block_width * step * pixels.sample_bytes;
    uint8_t *block = arena_alloc(arena, decoder->block_height, stride);
    for (int plane = 0; plane < (separate ? pixels.channels : 1); plane++)
        for (size_t top = 0; top < decoder->height; top += decoder->block_height)
            for (size_t left = 0; left < decoder->width; left += decoder->block_width) {
                size_t rows = MIN((size_t)decoder->block_height, decoder->height - top);
                size_t columns = MIN((size_t)decoder->block_width, decoder->width - left);
                if (!read_block(decoder, left, top, plane, block, (tmsize_t)(rows * stride)))
                    return false;
                uint8_t *corner = pixels.samples + top * stored_row_bytes(pixels) +
                                  (left * pixels.channels + plane) * pixels.sample_bytes;
                for (size_t y = 0; y < rows; y++)
                    (decoder->as_numbers ? place_numbers : place_samples)(
                        block + y * stride, step, channels, columns, pixels,
                        corner + y * stored_row_bytes(pixels));
            }
    return true;
}

/* Palettes, inks, YCbCr and the like. Asked for the file's own orientation, libtiff turns nothing.
 */
static bool read_converted(const Decoder *decoder, StoredPixels pixels) {
    uint32_t *packed = (uint32_t *)pixels.samples;
    if (!tiff.TIFFReadRGBAImageOriented(decoder->handle, decoder->width, decoder->height, packed,
                                        decoder->orientation, true))
        return false;
    for (size_t i = 0; i < PIXELS(pixels); i++) {
        uint8_t rgba[] = {TIFFGetR(packed[i]), TIFFGetG(packed[i]), TIFFGetB(packed[i]),
                          TIFFGetA(packed[i])};
        memcpy(&packed[i], rgba, sizeof rgba);
    }
    return true;
}

static bool read_photo(Bytes file, size_t least_pixels, Arena *arena, Cutout *photo, Error *error) {
    (void)least_pixels;
    Arena *scratch = arena_child(arena);
    const Decoder *decoder = open_decoder(file, false, scratch, error);
    if (!decoder)
        return false;
    int channels = (decoder->photometric == PHOTOMETRIC_RGB ? 3 : 1) + decoder->has_alpha;
    bool is_plain = (decoder->photometric == PHOTOMETRIC_RGB ||
                     decoder->photometric == PHOTOMETRIC_MINISBLACK) &&
                    (decoder->bits == 8 || decoder->bits == 16) && decoder->samples >= channels;
    StoredPixels pixels = {(int)decoder->width, (int)decoder->height,
                           .channels = is_plain ? channels : 4,
                           .sample_bytes = is_plain ? decoder->bits / 8 : 1,
                           .premultiplied = !is_plain || decoder->premultiplied};
    pixels.samples = arena_alloc(arena, decoder->height, stored_row_bytes(pixels));
    bool done =
        (is_plain ? read_samples(decoder, pixels, scratch) : read_converted(decoder, pixels)) ||
        cannot_decode(decoder, error);
    arena_free(scratch);
    return done && stored_pixels_photo(pixels, arena, photo, error);
}

bool tiff_read_numbers(Bytes file, Arena *arena, StoredNumbers *numbers, Error *error) {
    const Decoder *decoder = open_decoder(file, true, arena, error);
    if (!decoder)
        return false;
    if (decoder->bits % 8 || decoder->bits > 64 || decoder->format > SAMPLEFORMAT_VOID)
        return fail(error, "the TIFF's kind of number, of %d bits, is unsupported", decoder->bits);
    StoredPixels pixels = {(int)decoder->width, (int)decoder->height, .channels = decoder->samples,
                           .sample_bytes = decoder->bits / 8};
    pixels.samples = arena_alloc(arena, decoder->height, stored_row_bytes(pixels));
    *numbers = (StoredNumbers){decoder->width,
                               decoder->height,
                               decoder->samples,
                               decoder->format == SAMPLEFORMAT_IEEEFP ? 'f'
                               : decoder->format == SAMPLEFORMAT_INT  ? 'i'
                                                                      : 'u',
                               pixels.sample_bytes,
                               pixels.samples};
    return read_samples(decoder, pixels, arena) || cannot_decode(decoder, error);
}

const PhotoReader TIFF_READER = {read_stored_header, read_photo};
