#include "image/formats.h"

#include "base/late_library.h"
#include "config.h"
#include "image/stored_pixels.h"

#include <webp/decode.h>
#include <webp/demux.h>

/* libwebpdemux brings libwebp. The headers' own inline wrappers call the `Internal` functions. */
/* clang-format off */
#define FUNCTIONS(X, table) \
    X(table, WebPDemuxInternal) \
    X(table, WebPDemuxDelete) \
    X(table, WebPDemuxGetI) \
    X(table, WebPDemuxGetChunk) \
    X(table, WebPDemuxReleaseChunkIterator) \
    X(table, WebPDemuxGetFrame) \
    X(table, WebPDemuxReleaseIterator) \
    X(table, WebPInitDecoderConfigInternal) \
    X(table, WebPDecode)
/* clang-format on */
LATE_LIBRARY(webp, WEBP_SONAME, FUNCTIONS, NULL);

/* The bytes point into the file. */
typedef struct {
    int width, height;
    bool has_alpha;
    Bytes frame, exif, xmp;
} Container;

static Bytes find_chunk(const WebPDemuxer *demuxer, const char *type) {
    WebPChunkIterator found;
    if (!webp.WebPDemuxGetChunk(demuxer, type, 1, &found))
        return (Bytes){0};
    Bytes chunk = {found.chunk.bytes, found.chunk.size};
    webp.WebPDemuxReleaseChunkIterator(&found);
    return chunk;
}

static bool read_first_frame(const WebPDemuxer *demuxer, Container *container, Error *error) {
    uint32_t width = webp.WebPDemuxGetI(demuxer, WEBP_FF_CANVAS_WIDTH);
    uint32_t height = webp.WebPDemuxGetI(demuxer, WEBP_FF_CANVAS_HEIGHT);
    WebPIterator frame;
    if (!raster_check_size(width, height, error))
        return false;
    if (!webp.WebPDemuxGetFrame(demuxer, 1, &frame))
        return fail(error, "the WebP holds no picture");
    *container = (Container){frame.width,
                             frame.height,
                             frame.has_alpha,
                             (Bytes){frame.fragment.bytes, frame.fragment.size},
                             find_chunk(demuxer, "EXIF"),
                             find_chunk(demuxer, "XMP ")};
    webp.WebPDemuxReleaseIterator(&frame);
    return PIXELS(*container) == (size_t)width * height ||
           fail(error, "is an animation that starts with part of a frame: save one whole frame");
}

static bool read_container(Bytes file, Container *container, Error *error) {
    if (!late_library_load(&webp_library, error))
        return false;
    WebPDemuxState state = WEBP_DEMUX_PARSE_ERROR;
    WebPDemuxer *demuxer = webp.WebPDemuxInternal(&(WebPData){file.data, file.size}, true, &state,
                                                  WEBP_DEMUX_ABI_VERSION);
    bool done = demuxer && state == WEBP_DEMUX_DONE
                    ? read_first_frame(demuxer, container, error)
                    : fail(error, "the WebP is %s",
                           state == WEBP_DEMUX_PARSE_ERROR ? "damaged" : "cut short");
    webp.WebPDemuxDelete(demuxer);
    return done;
}

static bool read_stored_header(Bytes file, Arena *arena, StoredHeader *header, Error *error) {
    Container container;
    if (!read_container(file, &container, error))
        return false;
    *header = (StoredHeader){container.width, container.height, exif_tags(container.exif, arena),
                             container.xmp};
    return true;
}

static bool read_photo(Bytes file, size_t least_pixels, Arena *arena, Cutout *photo, Error *error) {
    Container container;
    WebPDecoderConfig config;
    if (!read_container(file, &container, error))
        return false;
    if (!webp.WebPInitDecoderConfigInternal(&config, WEBP_DECODER_ABI_VERSION))
        return fail(error, "%s is not of the version that this was built for", WEBP_SONAME);
    /* What is transparent must be known to the pixel. */
    int shrink =
        container.has_alpha ? 1 : shrink_factor(container.width, container.height, least_pixels);
    StoredPixels pixels = {(container.width + shrink - 1) / shrink,
                           (container.height + shrink - 1) / shrink,
                           .channels = container.has_alpha ? 4 : 3, .sample_bytes = 1};
    size_t stride = stored_row_bytes(pixels);
    pixels.samples = arena_alloc(arena, pixels.height, stride);
    config.options.use_scaling = shrink > 1;
    config.options.scaled_width = pixels.width;
    config.options.scaled_height = pixels.height;
    config.output.colorspace = container.has_alpha ? MODE_RGBA : MODE_RGB;
    config.output.is_external_memory = true;
    config.output.u.RGBA = (WebPRGBABuffer){pixels.samples, (int)stride, stride * pixels.height};
    VP8StatusCode status = webp.WebPDecode(container.frame.data, container.frame.size, &config);
    if (status == VP8_STATUS_OUT_OF_MEMORY)
        out_of_memory();
    return status == VP8_STATUS_OK ? stored_pixels_photo(pixels, arena, photo, error)
                                   : fail(error, "the WebP is damaged");
}

const PhotoReader WEBP_READER = {read_stored_header, read_photo};
