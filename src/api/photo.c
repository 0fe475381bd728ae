/* From a photograph's file, or what is known of its lens, to an image and options. */
#include "api/photo.h"

#include "base/file.h"
#include "base/input_limits.h"
#include "base/numeric.h"
#include "image/bars.h"
#include "image/formats.h"
#include "tasks/neural/pass.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

static const char PANORAMA[] = "panorama";

struct strata_photo {
    Arena arena;
};

strata_photo *strata_photo_new(void) {
    return calloc(1, sizeof(strata_photo));
}

void strata_photo_free(strata_photo *photo) {
    if (photo)
        arena_free(&photo->arena);
    free(photo);
}

/* A neural model's tasks all get one copy, so each answers alone as it does among the others. */
size_t strata_pixels_needed(const strata_model *model, int tokens) {
    const LoadedTask *first = model->tasks.items;
    bool is_shared = model->tasks.count > 1 || section_has(section_root(first->section), "encoder");
    return MAX((is_shared ? &ALL_TASKS : first->task)->least_pixels,
               (size_t)MAX(tokens, 0) * PIXELS_PER_TOKEN * PIXELS_PER_TOKEN);
}

static void take_camera(const Sample *sample, strata_options *options) {
    Camera camera = sample->camera;
    /* In the options 0 means the middle. */
    if (!options->cx)
        options->cx = camera.cx ? camera.cx : DBL_MIN;
    if (!options->cy)
        options->cy = camera.cy ? camera.cy : DBL_MIN;
    if (options->fx || options->fy)
        return;
    options->fx = camera.fx;
    options->fy = camera.fy;
    options->focal_source = camera.source == FOCAL_NOTES ? "json"
                            : sample->panorama           ? PANORAMA
                                                         : "exif";
}

bool api_take_sample(const Sample *sample, size_t least_pixels, Arena *arena, strata_image *image,
                     strata_options *options, Error *error) {
    Cutout photo;
    if (!sample_cutout(sample, least_pixels, arena, &photo, error))
        return false;
    *image = (strata_image){photo.image.rgb, photo.image.width, photo.image.height, 0, STRATA_RGB};
    if (photo.visible.values) {
        image->pixels = cutout_rgba(photo, arena);
        image->format = STRATA_RGBA_CUTOUT;
    }
    options->width = sample->width;
    options->height = sample->height;
    take_camera(sample, options);
    return true;
}

bool api_check_pinhole(TaskSet tasks, const strata_options *options, Error *error) {
    if (options->fx || options->fy || !options->focal_source ||
        strcmp(options->focal_source, PANORAMA) != 0)
        return true;
    for (const Task *const *task = TASKS; *task; task++)
        if (tasks & task_set(*task) && (*task)->takes_camera)
            return fail(error,
                        "is a panorama, by its XMP, and no pinhole camera describes one: cut "
                        "an ordinary view out of it, or give --fov if it is one already");
    return true;
}

typedef struct {
    strata_photo *photo;
    const char *path;
    Bytes bytes;
    size_t least_pixels;
    strata_image *image;
    strata_options *options;
} Reading;

static bool read_photo(void *context, Error *error) {
    const Reading *call = context;
    if (!call->photo || !call->image || !call->options || !(call->path || call->bytes.data))
        return fail(error, "a photograph is read from a file, into a photo, an image and options");
    Arena *arena = &call->photo->arena;
    arena_reset(arena);
    Sample sample = {
        .files[PART_PHOTO] = {call->path ? call->path : "the photograph", call->bytes, NULL}};
    return (!call->path || file_read(call->path, LIMIT_MEMBER_BYTES, arena,
                                     &sample.files[PART_PHOTO].bytes, error)) &&
           sample_open(&sample, SAMPLE_FOR_PREDICTION, arena, error) &&
           api_take_sample(&sample, call->least_pixels, arena, call->image, call->options, error);
}

bool strata_photo_open(strata_photo *photo, const char *path, size_t least_pixels,
                       strata_image *image, strata_options *options, strata_error *error) {
    return api_call(read_photo, &(Reading){photo, path, {0}, least_pixels, image, options}, error);
}

bool strata_photo_decode(strata_photo *photo, const void *data, size_t size, size_t least_pixels,
                         strata_image *image, strata_options *options, strata_error *error) {
    return api_call(read_photo, &(Reading){photo, NULL, {data, size}, least_pixels, image, options},
                    error);
}

typedef struct {
    const strata_image *image;
    strata_options *options;
    double degrees, millimetres;
    Bytes exif;
    Arena arena;
} Focusing;

static bool focus(bool (*work)(void *, Error *), Focusing call, strata_error *error) {
    bool done = api_call(work, &call, error);
    arena_free(&call.arena);
    return done;
}

static bool check_within(double value, int least, int most, const char *what, Error *error) {
    return !value || (value >= least && value <= most) ||
           fail(error, "%s, %g, is not from %d to %d", what, value, least, most);
}

static bool focus_by_view(void *context, Error *error) {
    Focusing *call = context;
    strata_options *options = call->options;
    if (!options || !call->degrees == !call->millimetres)
        return fail(error, "a view needs options, and either degrees or millimetres");
    Query query;
    if (!check_within(call->degrees, LEAST_VIEW_DEGREES, LIMIT_VIEW_DEGREES,
                      "the field of view in degrees", error) ||
        !check_within(call->millimetres, LEAST_FOCAL_35MM, LIMIT_FOCAL_35MM,
                      "the 35 mm equivalent focal length", error) ||
        !api_query(false, call->image,
                   &(strata_options){.width = options->width, .height = options->height},
                   &call->arena, &query, error))
        return false;
    Picture picture =
        picture_find((Cutout){query.photo, query.visible}, (Size){query.width, query.height});
    options->fx = options->fy =
        call->degrees ? picture.width / 2.0 / tan(call->degrees * M_PI / 360)
                      : focal_from_35mm(call->millimetres, picture.width, picture.height);
    options->focal_source = NULL;
    return true;
}

bool strata_focal_from_view(const strata_image *image, double degrees, double millimetres,
                            strata_options *options, strata_error *error) {
    return focus(focus_by_view,
                 (Focusing){image, options, .degrees = degrees, .millimetres = millimetres}, error);
}

static bool focus_by_exif(void *context, Error *error) {
    Focusing *call = context;
    strata_options *options = call->options;
    if (!call->image || !options)
        return fail(error, "no %s given", options ? "image was" : "options were");
    if (options->fx || options->fy)
        return true;
    StoredHeader stored = {options->width ? options->width : call->image->width,
                           options->height ? options->height : call->image->height,
                           .tags = exif_tags(call->exif, &call->arena)};
    PhotoHeader header;
    metadata_read(stored, &call->arena, &header);
    options->fx = options->fy = header.focal_pixels;
    options->focal_source = "exif";
    return true;
}

bool strata_focal_from_exif(const strata_image *image, const void *exif, size_t size,
                            strata_options *options, strata_error *error) {
    return focus(focus_by_exif, (Focusing){image, options, .exif = {exif, exif ? size : 0}}, error);
}
