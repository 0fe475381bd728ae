/* From the caller's image and options to a checked Query. */
#include "api/handles.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "data/mask_check.h"

#include <stdlib.h>
#include <string.h>

/* Across the longer side, in degrees. A focal length outside these is in another unit. */
static const double NARROWEST_VIEW = 0.5, WIDEST_VIEW = 150;
enum { LARGEST_ID = (1 << 24) - 1 };

static const int CHANNELS[] = {
    [STRATA_RGB] = 3,  [STRATA_BGR] = 3,         [STRATA_RGBA] = 4,       [STRATA_BGRA] = 4,
    [STRATA_GREY] = 1, [STRATA_RGBA_CUTOUT] = 4, [STRATA_BGRA_CUTOUT] = 4};

static INLINE void pick_channels(const uint8_t *row, size_t width, size_t channels, int red,
                                 int green, int blue, uint8_t *restrict rgb) {
    for (size_t x = 0; x < width; x++) {
        rgb[3 * x] = row[channels * x + red];
        rgb[3 * x + 1] = row[channels * x + green];
        rgb[3 * x + 2] = row[channels * x + blue];
    }
}

KERNEL static void row_to_rgb(const uint8_t *row, size_t width, strata_format format,
                              uint8_t *restrict rgb) {
    if (format == STRATA_RGB)
        memcpy(rgb, row, 3 * width);
    else if (format == STRATA_BGR)
        pick_channels(row, width, 3, 2, 1, 0, rgb);
    else if (format == STRATA_RGBA || format == STRATA_RGBA_CUTOUT)
        pick_channels(row, width, 4, 0, 1, 2, rgb);
    else if (format == STRATA_BGRA || format == STRATA_BGRA_CUTOUT)
        pick_channels(row, width, 4, 2, 1, 0, rgb);
    else
        pick_channels(row, width, 1, 0, 0, 0, rgb);
}

bool api_check_size(int width, int height, Error *error) {
    if (width < 1 || height < 1)
        return fail(error, "a size of %dx%d has no pixels", width, height);
    return raster_check_size((size_t)width, (size_t)height, error);
}

static bool take_alpha(const strata_image *image, ptrdiff_t stride, Arena *arena, Query *query,
                       Error *error) {
    Cutout cutout = {query->photo, byte_plane_new(arena, image->width, image->height)};
    for (ptrdiff_t y = 0; y < image->height; y++)
        for (ptrdiff_t x = 0; x < image->width; x++)
            cutout.visible.values[y * image->width + x] = image->pixels[y * stride + 4 * x + 3];
    bool shows = cutout_flatten(&cutout, error);
    query->visible = cutout.visible;
    return shows;
}

static bool take_image(const strata_image *image, Arena *arena, Query *query, Error *error) {
    if (!image || !image->pixels)
        return fail(error, "no pixels were given");
    if (!api_check_size(image->width, image->height, error))
        return fail_in(error, "the image");
    if ((size_t)image->format >= COUNT_OF(CHANNELS))
        return fail(error, "%d is not a pixel format", (int)image->format);
    ptrdiff_t row_bytes = (ptrdiff_t)image->width * CHANNELS[image->format];
    ptrdiff_t stride = image->stride ? image->stride : row_bytes;
    if (stride > -row_bytes && stride < row_bytes)
        return fail(error, "a stride of %td bytes is less than a row's %td", stride, row_bytes);
    query->photo = image_new(arena, image->width, image->height);
    for (ptrdiff_t y = 0; y < image->height; y++)
        row_to_rgb(image->pixels + y * stride, (size_t)image->width, image->format,
                   query->photo.rgb + 3 * y * image->width);
    return image->format < STRATA_RGBA_CUTOUT || take_alpha(image, stride, arena, query, error);
}

static bool check_focal(double focal, const Query *query, Error *error) {
    double view = 2 * atan2(MAX(query->width, query->height) / 2.0, focal) * 180 / M_PI;
    return (view >= NARROWEST_VIEW && view <= WIDEST_VIEW) ||
           fail(error,
                "a focal length of %g pixels gives a view of %.3g degrees at %dx%d: is it in "
                "another unit?",
                focal, view, query->width, query->height);
}

static bool take_camera(const strata_options *options, Query *query, Error *error) {
    Camera camera = {options->fx ? options->fx : options->fy,
                     options->fy ? options->fy : options->fx,
                     options->cx ? options->cx : (query->width - 1) / 2.0,
                     options->cy ? options->cy : (query->height - 1) / 2.0, FOCAL_UNKNOWN};
    const char *source = options->focal_source ? options->focal_source : "";
    if (camera.fx)
        camera.source = !strcmp(source, "json")   ? FOCAL_NOTES
                        : !strcmp(source, "exif") ? FOCAL_EXIF
                                                  : FOCAL_OPTION;
    query->camera = camera;
    if (!isfinite(camera.cx) || !isfinite(camera.cy))
        return fail(error, "the camera's centre is not finite");
    /* A calibrated camera may be wider than one that someone typed. */
    if (!camera.fx || (camera.source != FOCAL_OPTION && camera.fx > 0 && camera.fy > 0 &&
                       isfinite(camera.fx + camera.fy)))
        return true;
    return check_focal(camera.fx, query, error) && check_focal(camera.fy, query, error);
}

KERNEL static int32_t copy_ids(const int32_t *from, size_t count, int32_t *restrict to) {
    int32_t all_bits = 0;
    for (size_t i = 0; i < count; i++)
        all_bits |= to[i] = from[i];
    return all_bits;
}

static bool take_segments(const strata_options *options, Arena *arena, Query *query, Error *error) {
    query->segments = label_map_new(arena, query->width, query->height);
    query->void_id = options->void_id ? *options->void_id : NO_VOID;
    if (copy_ids(options->segments, PIXELS(query->segments), query->segments.ids) & ~LARGEST_ID)
        return fail(error, "a segment's id is not from 0 to %d", LARGEST_ID);
    IdSet present;
    return mask_check(query->segments, arena, &present, error) || fail_in(error, "the mask");
}

static bool take_anchors(const strata_options *options, Arena *arena, Query *query, Error *error) {
    Anchor *anchors = NEW(arena, Anchor, options->anchor_count);
    for (size_t i = 0; i < options->anchor_count; i++) {
        if (!options->anchors)
            return fail(error, "anchor_count is set without anchors");
        Anchor anchor = {options->anchors[i].x, options->anchors[i].y, options->anchors[i].metres};
        if (!(anchor.x >= 0 && anchor.x < query->width && anchor.y >= 0 &&
              anchor.y < query->height))
            return fail(error, "the anchor at %g,%g lies outside the %dx%d photograph", anchor.x,
                        anchor.y, query->width, query->height);
        if (!(anchor.metres > 0 && isfinite(anchor.metres)))
            return fail(error, "the anchor at %g,%g needs a positive distance", anchor.x, anchor.y);
        anchors[i] = anchor;
    }
    query->anchors = anchors;
    query->anchor_count = options->anchor_count;
    return true;
}

bool api_query(bool takes_segments, const strata_image *image, const strata_options *options,
               Arena *arena, Query *query, Error *error) {
    *query = (Query){.void_id = NO_VOID,
                     .detail = options->detail,
                     .object_size = options->object_size,
                     .wants_uncertainty = options->uncertainty};
    if (!take_image(image, arena, query, error))
        return false;
    bool is_copy = options->width || options->height;
    query->width = is_copy ? options->width : image->width;
    query->height = is_copy ? options->height : image->height;
    if (!api_check_size(query->width, query->height, error))
        return fail_in(error, "the original");
    if (query->width < image->width || query->height < image->height)
        return fail(error, "the original is smaller than its copy");
    if (!(fabs(options->detail) <= 1))
        return fail(error, "detail must be from -1 to 1");
    if (!(options->object_size >= 0 && isfinite(options->object_size)))
        return fail(error, "an object's size must be positive");
    return take_camera(options, query, error) && take_anchors(options, arena, query, error) &&
           (!options->segments || !takes_segments || take_segments(options, arena, query, error));
}
