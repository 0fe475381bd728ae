#include "data/sample.h"

#include "base/numeric.h"
#include "data/mask_check.h"
#include "data/npy.h"
#include "image/orient.h"

enum { DEFAULT_DEPTH_SCALE = 1000 };
static const double ASPECT_TOLERANCE = 0.02;
/* Of the longer side: a view of 169 degrees. */
static const double SHORTEST_FOCAL = 0.05;

static bool fail_in_part(const Sample *sample, SamplePart part, Error *error) {
    return fail_in(error, "%s", sample->files[part].name);
}

/* A lens's axis meets its picture near the middle. A crop moves it too, but seldom as resizing or
 * turning does; the notes can vouch for such a crop by giving the photograph's size. */
static bool check_principal_point(const Sample *sample, Error *error) {
    static const double MOST_ZOOM = 1.25, NEAR = 0.05;
    double width = sample->width, height = sample->height;
    double x = 2 * sample->camera.cx + 1,
           y = 2 * sample->camera.cy + 1; /* the size that it suits */
    if (json_number_value(json_object_get(sample->notes.json, "width")) == width &&
        json_number_value(json_object_get(sample->notes.json, "height")) == height)
        return true;
    double least = fmin(x / width, y / height), most = fmax(x / width, y / height);
    bool outside = least < 0 || most > 2, resized = least > MOST_ZOOM || most < 1 / MOST_ZOOM;
    bool turned = fmax(width / height, height / width) > MOST_ZOOM && fabs(x / height - 1) < NEAR &&
                  fabs(y / width - 1) < NEAR;
    return !(outside || resized || turned) ||
           fail(error,
                "the principal point (%g, %g) suits a photograph of about %.0fx%.0f, but this one "
                "is %dx%d upright: "
                "give the camera at that size or, if it is right for a crop, add \"width\": %d, "
                "\"height\": %d",
                sample->camera.cx, sample->camera.cy, x, y, sample->width, sample->height,
                sample->width, sample->height);
}

static bool complete_camera(Camera *camera, const PhotoHeader *header, Error *error) {
    if (isnan(camera->cx))
        camera->cx = (header->width - 1) / 2.0;
    if (isnan(camera->cy))
        camera->cy = (header->height - 1) / 2.0;
    if (isnan(camera->fx) && isnan(camera->fy)) {
        camera->fx = camera->fy = header->focal_pixels;
        camera->source = header->focal_pixels > 0 ? FOCAL_EXIF : FOCAL_UNKNOWN;
        return true;
    }
    camera->fx = isnan(camera->fx) ? camera->fy : camera->fx;
    camera->fy = isnan(camera->fy) ? camera->fx : camera->fy;
    camera->source = FOCAL_NOTES;
    double focal = fmin(camera->fx, camera->fy);
    return focal >= SHORTEST_FOCAL * MAX(header->width, header->height) ||
           fail(error,
                "a focal length of %g is not in pixels of a %dx%d photograph, as `fx` and `fy` "
                "must be",
                focal, header->width, header->height);
}

static bool check_points(const Sample *sample, Error *error) {
    for (size_t i = 0; i < sample->notes.point_count; i++) {
        KnownPoint point = sample->notes.points[i];
        if (point.x <= -0.5 || point.x >= sample->width - 0.5 || point.y <= -0.5 ||
            point.y >= sample->height - 0.5)
            return fail(error,
                        "point %zu of `points`, at (%g, %g), lies outside the %dx%d photograph",
                        i + 1, point.x, point.y, sample->width, sample->height);
    }
    return true;
}

bool sample_open(Sample *sample, SampleUse use, Arena *arena, Error *error) {
    for (int part = 0; part < PART_COUNT; part++) {
        const SampleFile *file = &sample->files[part];
        if (file->fault && (use == SAMPLE_WITH_TRUTH || part != PART_DEPTH))
            return fail(error, "%s: %s", file->name, file->fault);
    }
    PhotoHeader header;
    if (!photo_read_header(sample->files[PART_PHOTO].bytes, arena, &header, error))
        return fail_in_part(sample, PART_PHOTO, error);
    sample->width = header.width;
    sample->height = header.height;
    sample->orientation = header.orientation;
    sample->panorama = header.panorama;
    Bytes notes =
        sample_has(sample, PART_NOTES) ? sample->files[PART_NOTES].bytes : (Bytes){"{}", 2};
    return (notes_parse(notes, use, arena, &sample->notes, &sample->camera, error) &&
            complete_camera(&sample->camera, &header, error) &&
            check_principal_point(sample, error) && check_points(sample, error)) ||
           fail_in_part(sample, PART_NOTES, error);
}

bool sample_cutout(const Sample *sample, size_t least_pixels, Arena *arena, Cutout *photo,
                   Error *error) {
    return photo_decode(sample->files[PART_PHOTO].bytes, least_pixels, arena, photo, error) ||
           fail_in_part(sample, PART_PHOTO, error);
}

bool sample_photo(const Sample *sample, size_t least_pixels, Arena *arena, Image *photo,
                  Error *error) {
    Cutout cutout;
    if (!sample_cutout(sample, least_pixels, arena, &cutout, error))
        return false;
    *photo = sample->whole ? image_inside(&sample->picture, cutout.image, arena) : cutout.image;
    return true;
}

static bool map_fits(const Sample *sample, SamplePart part, int width, int height) {
    if (part == PART_SEGMENTS)
        return width == sample->width && height == sample->height;
    double ratio = (double)width * sample->height / ((double)height * sample->width);
    return fabs(ratio - 1) <= ASPECT_TOLERANCE;
}

bool sample_map_orientation(const Sample *sample, SamplePart part, int width, int height,
                            int *orientation, Error *error) {
    sample = sample->whole ? sample->whole : sample;
    bool swaps = orientation_swaps_sides(sample->orientation);
    bool turned = sample->orientation != ORIENTATION_UPRIGHT;
    MapFrame frame = turned ? sample->notes.frame : FRAME_UPRIGHT;
    bool as_upright = frame != FRAME_STORED && map_fits(sample, part, width, height);
    bool as_stored = frame != FRAME_UPRIGHT &&
                     map_fits(sample, part, swaps ? height : width, swaps ? width : height);
    *orientation = as_stored ? sample->orientation : ORIENTATION_UPRIGHT;
    if (as_upright && as_stored)
        return fail(
            error,
            "the photograph is rotated by EXIF orientation %d, and this could lie either way: "
            "put \"frame\": \"upright\" or \"stored\" in the sample's JSON",
            sample->orientation);
    if (as_upright || as_stored)
        return true;
    bool compare_stored = swaps && frame == FRAME_STORED;
    return fail(error, "is %dx%d, but the photograph is %dx%d: %s", width, height,
                compare_stored ? sample->height : sample->width,
                compare_stored ? sample->width : sample->height,
                part == PART_SEGMENTS ? "a mask must have the same size"
                                      : "the aspect ratios must agree to within 2%");
}

static bool check_named(IdSet present, const char *field, int32_t id, Error *error) {
    return id_set_has(present, id) ||
           fail(error, "`%s` names segment %d, which is not in the mask", field, id);
}

static bool check_named_segments(const Notes *notes, IdSet present, Error *error) {
    bool found = true;
    for (size_t i = 0; found && i < notes->order_count; i++)
        found = check_named(present, "order", notes->order[i].front, error) &&
                check_named(present, "order", notes->order[i].behind, error);
    for (size_t i = 0; found && i < notes->sky.count; i++)
        found = check_named(present, "sky", notes->sky.ids[i], error);
    for (size_t i = 0; found && i < notes->ground.count; i++)
        found = check_named(present, "ground", notes->ground.ids[i], error);
    return found;
}

bool sample_segments(const Sample *sample, Arena *arena, LabelMap *segments, Error *error) {
    int orientation;
    IdSet present;
    if (!mask_decode(sample->files[PART_SEGMENTS].bytes, arena, segments, error) ||
        !sample_map_orientation(sample, PART_SEGMENTS, segments->width, segments->height,
                                &orientation, error) ||
        !mask_check(*segments, arena, &present, error))
        return fail_in_part(sample, PART_SEGMENTS, error);
    *segments = label_map_orient(*segments, orientation, arena);
    if (sample->whole)
        *segments = label_map_inside(&sample->picture, *segments, arena);
    return check_named_segments(&sample->notes, present, error) ||
           fail_in_part(sample, PART_NOTES, error);
}

/* Sensors mark a hole with the largest 16-bit integer, which may since have been divided by 1000,
 * or the largest half float. Renderers put their background at 1e10 or the like. */
static bool is_hole(float value, float metres) {
    static const float FARTHEST_METRES = 1e6f;
    return (value == 65535) | (value == 65504) | (fabsf(value - 65.535f) < 1e-5f) |
           !(fabsf(metres) < FARTHEST_METRES);
}

static bool to_metres(Plane depth, float units_a_metre, Error *error) {
    int any_known = 0, any_negative = 0;
    for (size_t i = 0; i < PIXELS(depth); i++) {
        float metres = depth.values[i] / units_a_metre;
        depth.values[i] = metres = is_hole(depth.values[i], metres) ? 0 : metres;
        any_known |= metres > 0;
        any_negative |= metres < 0;
    }
    if (any_negative)
        return fail(error, "has negative depths: unknown depth is 0, NaN or infinity");
    return any_known || fail(error, "has no known depth");
}

double sample_declared_scale(const Sample *sample) {
    Bytes file = sample->files[PART_DEPTH].bytes;
    double scale = sample->notes.unit_scale;
    if (isnan(scale) && !npy_is(file))
        scale =
            isnan(sample->notes.depth_scale) ? png_depth_scale(file) : sample->notes.depth_scale;
    return isnan(scale) && sample->set_unit ? sample->set_unit : scale;
}

double sample_depth_scale(const Sample *sample) {
    double declared = sample_declared_scale(sample);
    return !isnan(declared)                          ? declared
           : npy_is(sample->files[PART_DEPTH].bytes) ? 1
                                                     : DEFAULT_DEPTH_SCALE;
}

bool sample_depth(const Sample *sample, Arena *arena, Plane *depth, Error *error) {
    const SampleFile *file = &sample->files[PART_DEPTH];
    bool floats = npy_is(file->bytes);
    double scale = sample_depth_scale(sample), given = sample->notes.depth_scale;
    if (!floats && !isnan(given) && given != scale)
        return fail(error, "%s: `depth_unit` means %g units a metre, but `depth_scale` is %g",
                    sample->files[PART_NOTES].name, scale, given);
    double recorded = floats ? NAN : png_depth_scale(file->bytes);
    if (!isnan(recorded) && recorded != scale)
        return fail(error, "%s: was written with %g units a metre, but %s says %g", file->name,
                    recorded, sample->files[PART_NOTES].name, scale);
    int orientation;
    if (!(floats ? npy_to_plane : levels_decode)(file->bytes, arena, depth, error) ||
        !sample_map_orientation(sample, PART_DEPTH, depth->width, depth->height, &orientation,
                                error))
        return fail_in_part(sample, PART_DEPTH, error);
    *depth = plane_orient(*depth, orientation, arena);
    if (sample->whole)
        *depth = plane_inside(&sample->picture, *depth, arena);
    return to_metres(*depth, (float)scale, error) || fail_in_part(sample, PART_DEPTH, error);
}

/* Multiplies, and takes one logarithm at the end in place of one a pixel. */
double depth_geometric_mean(Plane depth) {
    double fraction = 1, exponent = 0;
    size_t known = 0;
    for (size_t i = 0; i < PIXELS(depth); i++) {
        known += depth.values[i] > 0;
        fraction *= depth.values[i] > 0 ? depth.values[i] : 1;
        if (fraction > 0x1p800 || fraction < 0x1p-800) {
            int shift;
            fraction = frexp(fraction, &shift);
            exponent += shift;
        }
    }
    return exp2((exponent + log2(fraction)) / (double)known);
}

bool sample_mean_depth(const Sample *sample, Arena *arena, double *metres, Error *error) {
    *metres = sample->notes.mean_depth;
    if (!isnan(*metres) || !sample_has(sample, PART_DEPTH))
        return true;
    ArenaMark mark = arena_mark(arena);
    Plane depth;
    bool done = sample_depth(sample, arena, &depth, error);
    if (done)
        *metres = depth_geometric_mean(depth);
    arena_rewind(arena, mark);
    return done;
}
