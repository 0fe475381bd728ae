/* HEIC and AVIF. libheif turns the picture as the container says, and EXIF's orientation only
 * repeats that, so here the picture counts as stored upright. */
#include "image/formats.h"

#include "base/input_limits.h"
#include "base/late_library.h"
#include "config.h"
#include "image/stored_pixels.h"

#include <libheif/heif.h>
#include <omp.h>
#include <string.h>

static void load_codecs(void);

/* clang-format off */
#define FUNCTIONS(X, table) \
    X(table, heif_init) \
    X(table, heif_context_alloc) \
    X(table, heif_context_free) \
    X(table, heif_context_set_maximum_image_size_limit) \
    X(table, heif_context_set_max_decoding_threads) \
    X(table, heif_context_read_from_memory_without_copy) \
    X(table, heif_context_get_primary_image_handle) \
    X(table, heif_image_handle_release) \
    X(table, heif_image_handle_get_width) \
    X(table, heif_image_handle_get_height) \
    X(table, heif_image_handle_get_ispe_width) \
    X(table, heif_image_handle_get_ispe_height) \
    X(table, heif_image_handle_has_alpha_channel) \
    X(table, heif_image_handle_is_premultiplied_alpha) \
    X(table, heif_image_handle_get_list_of_metadata_block_IDs) \
    X(table, heif_image_handle_get_metadata_size) \
    X(table, heif_image_handle_get_metadata) \
    X(table, heif_decoding_options_alloc) \
    X(table, heif_decoding_options_free) \
    X(table, heif_decode_image) \
    X(table, heif_image_release) \
    X(table, heif_image_get_width) \
    X(table, heif_image_get_height) \
    X(table, heif_image_get_plane_readonly)
/* clang-format on */
LATE_LIBRARY(heif, HEIF_SONAME, FUNCTIONS, load_codecs);

/* A codec that is missing is reported with the file that needs it. */
static void load_codecs(void) {
    heif.heif_init(NULL);
}

typedef struct heif_image_handle Handle;

static void free_context(void *context) {
    heif.heif_context_free(context);
}

static void release_handle(void *handle) {
    heif.heif_image_handle_release(handle);
}

static void release_image(void *image) {
    heif.heif_image_release(image);
}

static bool succeeded(struct heif_error outcome, Error *error) {
    return outcome.code == heif_error_Ok ||
           fail(error, "cannot decode the HEIC or AVIF: %.*s", (int)strcspn(outcome.message, "\n"),
                outcome.message);
}

static StoredPixels describe(const Handle *handle) {
    return (StoredPixels){
        heif.heif_image_handle_get_width(handle), heif.heif_image_handle_get_height(handle),
        .channels = heif.heif_image_handle_has_alpha_channel(handle) ? 4 : 3, .sample_bytes = 1,
        .premultiplied = heif.heif_image_handle_is_premultiplied_alpha(handle)};
}

/* Both as it is coded and as it is shown, which may be a crop. */
static bool check_size(const Handle *handle, Error *error) {
    StoredPixels shown = describe(handle);
    return raster_check_size((unsigned)heif.heif_image_handle_get_ispe_width(handle),
                             (unsigned)heif.heif_image_handle_get_ispe_height(handle), error) &&
           raster_check_size((unsigned)shown.width, (unsigned)shown.height, error);
}

static const Handle *open_primary(Bytes file, Arena *arena, Error *error) {
    if (!late_library_load(&heif_library, error))
        return NULL;
    struct heif_context *context = heif.heif_context_alloc();
    arena_defer(arena, free_context, context);
    heif.heif_context_set_maximum_image_size_limit(context, LIMIT_SIDE);
    int threads = omp_in_parallel() ? 1 : omp_get_max_threads();
    heif.heif_context_set_max_decoding_threads(context, threads > 1 ? threads : 0);
    Handle *handle;
    if (!succeeded(
            heif.heif_context_read_from_memory_without_copy(context, file.data, file.size, NULL),
            error) ||
        !succeeded(heif.heif_context_get_primary_image_handle(context, &handle), error))
        return NULL;
    arena_defer(arena, release_handle, handle);
    return check_size(handle, error) ? handle : NULL;
}

static Bytes find_metadata(const Handle *handle, const char *type, Arena *arena) {
    heif_item_id id;
    if (!heif.heif_image_handle_get_list_of_metadata_block_IDs(handle, type, &id, 1))
        return (Bytes){0};
    size_t size = heif.heif_image_handle_get_metadata_size(handle, id);
    void *block = arena_alloc(arena, size, 1);
    bool read = heif.heif_image_handle_get_metadata(handle, id, block).code == heif_error_Ok;
    return (Bytes){block, read ? size : 0};
}

/* The block starts with how far its TIFF header lies past those four bytes. */
static Bytes find_exif(const Handle *handle, Arena *arena) {
    Bytes block = find_metadata(handle, "Exif", arena);
    const uint8_t *bytes = block.data;
    if (block.size < 4)
        return (Bytes){0};
    size_t start = 4 + ((size_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3]);
    return start < block.size ? (Bytes){bytes + start, block.size - start} : (Bytes){0};
}

/* Some cameras list a quarter turn before the size. libheif then states the size unturned, and
 * only decoding tells whether the turn is this picture's. */
static bool may_be_turned(Bytes file, const Handle *handle) {
    static const char BOX[] = "irot";
    const char *turn = memmem(file.data, file.size - 1, BOX, sizeof BOX - 1);
    return turn && turn[sizeof BOX - 1] & 1 &&
           heif.heif_image_handle_get_width(handle) ==
               heif.heif_image_handle_get_ispe_width(handle);
}

/* Sets the size of `pixels` too, which may be turned from what the handle gave. */
static bool decode(Bytes file, const Handle *handle, Arena *decoder, Arena *arena,
                   StoredPixels *pixels, Error *error) {
    struct heif_decoding_options *options = heif.heif_decoding_options_alloc();
    options->convert_hdr_to_8bit = true;
    struct heif_image *image;
    struct heif_error outcome = heif.heif_decode_image(
        handle, &image, heif_colorspace_RGB,
        pixels->channels == 4 ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB,
        options);
    heif.heif_decoding_options_free(options);
    if (!succeeded(outcome, error))
        return false;
    arena_defer(decoder, release_image, image);
    int stride, width = heif.heif_image_get_width(image, heif_channel_interleaved),
                height = heif.heif_image_get_height(image, heif_channel_interleaved);
    const uint8_t *rows =
        heif.heif_image_get_plane_readonly(image, heif_channel_interleaved, &stride);
    bool is_turned =
        width == pixels->height && height == pixels->width && may_be_turned(file, handle);
    if (!rows || !(is_turned || (width == pixels->width && height == pixels->height)))
        return fail(error,
                    "the HEIC or AVIF is damaged: its pixels are not of the size that it states");
    pixels->width = width, pixels->height = height;
    pixels->samples = arena_alloc(arena, height, stored_row_bytes(*pixels));
    for (size_t y = 0, size = stored_row_bytes(*pixels); y < (size_t)height; y++)
        memcpy(pixels->samples + y * size, rows + y * stride, size);
    return true;
}

static bool read_stored_header(Bytes file, Arena *arena, StoredHeader *header, Error *error) {
    const Handle *handle = open_primary(file, arena, error);
    if (!handle)
        return false;
    StoredPixels shown = describe(handle);
    Arena *trial = arena_child(arena);
    if (may_be_turned(file, handle) && !decode(file, handle, trial, trial, &shown, error))
        return false;
    arena_free(trial);
    *header = (StoredHeader){shown.width, shown.height, exif_tags(find_exif(handle, arena), arena),
                             find_metadata(handle, "mime", arena)};
    header->tags.orientation = 0;
    return true;
}

static bool read_photo(Bytes file, size_t least_pixels, Arena *arena, Cutout *photo, Error *error) {
    (void)least_pixels;
    Arena *decoder = arena_child(arena);
    const Handle *handle = open_primary(file, decoder, error);
    if (!handle)
        return false;
    StoredPixels pixels = describe(handle);
    bool done = decode(file, handle, decoder, arena, &pixels, error);
    arena_free(decoder);
    return done && stored_pixels_photo(pixels, arena, photo, error);
}

const PhotoReader HEIF_READER = {read_stored_header, read_photo};
