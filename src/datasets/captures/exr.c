/* The depth channel of an OpenEXR file's first part, through the library's C interface. */
#include "datasets/captures/map_file.h"

#include "base/numeric.h"
#include "config.h"

#ifdef HAVE_OPENEXR

#include <fnmatch.h>
#include <openexr.h>
#include <stdio.h>
#include <string.h>

enum { MOST_TAKEN = 3 };

typedef struct {
    Bytes file;
    char complaint[256]; /* the library's first */
    exr_context_t context;
    exr_decode_pipeline_t pipeline;
    int taken[MOST_TAKEN], taken_count; /* places in the list of channels */
    int width, height;
    float *values;
} Decoder;

static int64_t read_bytes(exr_const_context_t context, void *user, void *data, uint64_t size,
                          uint64_t offset, exr_stream_error_func_ptr_t complain) {
    (void)context, (void)complain;
    Bytes file = ((Decoder *)user)->file;
    offset = MIN(offset, (uint64_t)file.size);
    size = MIN(size, file.size - offset);
    memcpy(data, (const char *)file.data + offset, size);
    return (int64_t)size;
}

static int64_t file_size(exr_const_context_t context, void *user) {
    (void)context;
    return (int64_t)((Decoder *)user)->file.size;
}

static void note_complaint(exr_const_context_t context, exr_result_t code, const char *message) {
    (void)code;
    void *user = NULL;
    if (context && exr_get_user_data(context, &user) == EXR_ERR_SUCCESS && user) {
        Decoder *decoder = user;
        if (!*decoder->complaint)
            snprintf(decoder->complaint, sizeof decoder->complaint, "%s", message);
    }
}

static bool went_well(const Decoder *decoder, exr_result_t result, Error *error) {
    return result == EXR_ERR_SUCCESS ||
           fail(error, "cannot decode the EXR: %s",
                *decoder->complaint ? decoder->complaint : exr_get_default_error_message(result));
}

static void close_decoder(void *object) {
    Decoder *decoder = object;
    if (decoder->pipeline.context)
        exr_decoding_destroy(decoder->context, &decoder->pipeline);
    if (decoder->context)
        exr_finish(&decoder->context);
}

/* Renderers name a depth pass in these ways, or copy it into red, green and blue. */
static bool choose_channels(Decoder *decoder, const exr_attr_chlist_t *channels, Error *error) {
    static const struct {
        const char *pattern;
        int count;
    } CHOICES[] = {
        {"*", 1}, {"@(Z|depth|*depth.[ZVY])", 1}, {"*depth.[RGB]", 3}, {"[RGB]", 3}, {"[YV]", 1}};
    for (size_t choice = 0; choice < COUNT_OF(CHOICES); choice++) {
        int count = 0;
        for (int i = 0; i < channels->num_channels; i++) {
            const exr_attr_chlist_entry_t *channel = &channels->entries[i];
            if (channel->x_sampling == 1 && channel->y_sampling == 1 &&
                !fnmatch(CHOICES[choice].pattern, channel->name.str, FNM_EXTMATCH | FNM_CASEFOLD) &&
                count++ < MOST_TAKEN)
                decoder->taken[count - 1] = i;
        }
        decoder->taken_count = count;
        if (count == CHOICES[choice].count)
            return true;
    }
    return fail(error, "has %d channels, and none that is plainly depth: name one Z",
                channels->num_channels);
}

/* The library's quick ways of unpacking assume that every channel is wanted, in a usual layout. So
 * all are unpacked as they are stored, each into a plane of its own, and ours are picked after. */
static bool read_chunk(Decoder *decoder, const exr_chunk_info_t *chunk, int left, int top,
                       Arena *scratch, Error *error) {
    exr_decode_pipeline_t *pipeline = &decoder->pipeline;
    if (chunk->width > decoder->width - left || chunk->height > decoder->height - top)
        return fail(error, "cannot decode the EXR: a block lies outside the picture");
    if (!went_well(decoder,
                   pipeline->context
                       ? exr_decoding_update(decoder->context, 0, chunk, pipeline)
                       : exr_decoding_initialize(decoder->context, 0, chunk, pipeline),
                   error))
        return false;
    ArenaMark mark = arena_mark(scratch);
    for (int i = 0; i < pipeline->channel_count; i++) {
        exr_coding_channel_info_t *channel = &pipeline->channels[i];
        channel->user_pixel_stride = (uint8_t)channel->bytes_per_element;
        channel->user_line_stride = channel->user_pixel_stride * channel->width;
        channel->decode_to_ptr = arena_alloc(scratch, chunk->height, channel->user_line_stride);
    }
    if (!went_well(decoder, exr_decoding_choose_default_routines(decoder->context, 0, pipeline),
                   error) ||
        !went_well(decoder, exr_decoding_run(decoder->context, 0, pipeline), error))
        return false;
    size_t step = (size_t)decoder->taken_count;
    float *block = NEW(scratch, float, PIXELS(*chunk));
    for (size_t k = 0; k < step; k++) {
        const exr_coding_channel_info_t *channel = &pipeline->channels[decoder->taken[k]];
        ArrayType type = channel->data_type == EXR_PIXEL_HALF    ? ARRAY_F16
                         : channel->data_type == EXR_PIXEL_FLOAT ? ARRAY_F32
                                                                 : ARRAY_U32;
        array_to_floats(&(Array){type, 1, {PIXELS(*chunk)}, channel->decode_to_ptr}, block);
        for (size_t y = 0; y < (size_t)chunk->height; y++)
            for (size_t x = 0; x < (size_t)chunk->width; x++)
                decoder->values[((top + y) * decoder->width + left + x) * step + k] =
                    block[y * chunk->width + x];
    }
    arena_rewind(scratch, mark);
    return true;
}

static bool read_chunks(Decoder *decoder, bool tiled, int first_row, Arena *scratch, Error *error) {
    exr_context_t context = decoder->context;
    int32_t across = decoder->width, down = 0;
    if (!went_well(decoder,
                   tiled ? exr_get_tile_sizes(context, 0, 0, 0, &across, &down)
                         : exr_get_scanlines_per_chunk(context, 0, &down),
                   error))
        return false;
    for (int top = 0; top < decoder->height; top += down) {
        for (int left = 0; left < decoder->width; left += across) {
            exr_chunk_info_t chunk;
            exr_result_t found =
                tiled
                    ? exr_read_tile_chunk_info(context, 0, left / across, top / down, 0, 0, &chunk)
                    : exr_read_scanline_chunk_info(context, 0, first_row + top, &chunk);
            if (!went_well(decoder, found, error) ||
                !read_chunk(decoder, &chunk, left, top, scratch, error))
                return false;
        }
    }
    return true;
}

bool exr_decode(Bytes file, Arena *arena, Array *array, Error *error) {
    Decoder *decoder = NEW_ZERO(arena, Decoder, 1);
    decoder->file = file;
    arena_defer(arena, close_decoder, decoder);
    exr_context_initializer_t settings = EXR_DEFAULT_CONTEXT_INITIALIZER;
    settings.user_data = decoder;
    settings.read_fn = read_bytes;
    settings.size_fn = file_size;
    settings.error_handler_fn = note_complaint;
    exr_storage_t storage;
    exr_attr_box2i_t window, shown;
    const exr_attr_chlist_t *channels;
    if (!went_well(decoder, exr_start_read(&decoder->context, "EXR", &settings), error) ||
        !went_well(decoder, exr_get_storage(decoder->context, 0, &storage), error) ||
        !went_well(decoder, exr_get_data_window(decoder->context, 0, &window), error) ||
        !went_well(decoder, exr_get_display_window(decoder->context, 0, &shown), error) ||
        !went_well(decoder, exr_get_channels(decoder->context, 0, &channels), error))
        return false;
    if (storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED)
        return fail(error, "is a deep EXR: flatten it first");
    if (memcmp(&window, &shown, sizeof window) != 0)
        return fail(error, "the EXR's data window is not its display window: save the whole frame");
    size_t width = (size_t)((int64_t)window.max.x - window.min.x + 1);
    size_t height = (size_t)((int64_t)window.max.y - window.min.y + 1);
    if (!raster_check_size(width, height, error) || !choose_channels(decoder, channels, error))
        return false;
    decoder->width = (int)width;
    decoder->height = (int)height;
    decoder->values = NEW(arena, float, width *height * decoder->taken_count);
    *array = (Array){ARRAY_F32, 3, {height, width, decoder->taken_count}, decoder->values};
    return read_chunks(decoder, storage == EXR_STORAGE_TILED, window.min.y, arena, error);
}

#else

bool exr_decode(Bytes file, Arena *arena, Array *array, Error *error) {
    (void)file, (void)arena, (void)array;
    return fail(error,
                "is EXR, which this build does not read: install libopenexr-dev, and build again");
}

#endif
