#include "datasets/captures/capture.h"

#include "base/file.h"
#include "base/input_limits.h"
#include "base/numeric.h"
#include "data/names.h"
#include "datasets/captures/map_file.h"
#include "datasets/import.h"
#include "image/orient.h"
#include "image/signature.h"
#include "tasks/depth/enlarge.h"
#include "tasks/depth/units.h"

#include <string.h>

bool captures_assign_keys(Captures captures, Arena *arena, Error *error) {
    const char **names = NEW(arena, const char *, captures.count);
    size_t shared = SIZE_MAX;
    for (size_t i = 0; i < captures.count; i++) {
        names[i] = name_normalise(captures.items[i].paths[PART_PHOTO], arena);
        size_t length = 0;
        for (size_t at = 0; at < shared && names[i][at] && names[i][at] == names[0][at]; at++)
            length = names[i][at] == '/' ? at + 1 : length;
        shared = length;
    }
    json_t *rows = json_keep(arena, json_object());
    for (size_t i = 0; i < captures.count; i++) {
        Capture *capture = &captures.items[i];
        const char *name = names[i] + shared;
        while (name_escapes(name))
            name = strchr(name, '/') + 1;
        if (!capture->key)
            capture->key = path_stem(name, arena);
        const json_t *earlier = json_object_get(rows, capture->key);
        const Capture *rival = &captures.items[json_integer_value(earlier)];
        if (earlier && !capture->place)
            return fail(error, "%s: has the same key as %s", capture->paths[PART_PHOTO],
                        rival->paths[PART_PHOTO]);
        if (earlier)
            return fail(error,
                        "%s: has the key \"%s\", as has %s; a column named key can tell them apart",
                        capture->place, capture->key, rival->place);
        json_object_set_new_nocheck(rows, capture->key, json_integer((json_int_t)i));
    }
    return true;
}

/* A sample in the making. */
typedef struct {
    const Capture *capture;
    Arena *arena;
    NewSample *sample;
    json_t *notes;
    const char *names[PART_COUNT];
} Making;

static bool open_so_far(const Making *making, Sample *opened, Error *error) {
    making->sample->files[PART_NOTES] = notes_file(making->notes, making->arena);
    *opened = import_trial(making->sample, making->names);
    return sample_open(opened, SAMPLE_WITH_TRUTH, making->arena, error);
}

static bool add_camera(const Making *making, Error *error) {
    const Conversion *conversion = &making->capture->conversion;
    Camera camera = conversion->camera;
    if (!camera.fx && conversion->preset == PRESET_NONE)
        return true;
    Sample opened;
    if (!open_so_far(making, &opened, error))
        return false;
    if (opened.camera.source == FOCAL_NOTES)
        return true;
    if (!camera.fx && !preset_camera(conversion->preset, making->names[PART_PHOTO], opened.width,
                                     opened.height, making->arena, &camera, error))
        return false;
    const char *const names[] = {"fx", "fy", "cx", "cy"};
    const double values[] = {camera.fx, camera.fy, camera.cx, camera.cy};
    for (size_t i = 0; camera.fx && i < COUNT_OF(names); i++)
        if (!isnan(values[i]) && !json_object_get(making->notes, names[i]))
            json_object_set_new(making->notes, names[i], json_real(values[i]));
    return true;
}

static bool can_convert(const Conversion *conversion, const Sample *opened, Error *error) {
    bool is_disparity = conversion->holds == MEASURE_DISPARITY;
    if (is_disparity && !conversion->baseline)
        return opened->notes.relative ||
               fail(error, "%s: disparity needs --baseline, or --relative if that is unknown",
                    opened->files[PART_PHOTO].name);
    return conversion->holds == MEASURE_DEPTH || opened->camera.source != FOCAL_UNKNOWN ||
           fail(error, "%s: turning %s into depth needs the focal length: give --camera",
                opened->files[PART_PHOTO].name, is_disparity ? "disparity" : "range");
}

/* Of a value in metres, or pixels of a map that is `zoom` times the photograph's size. */
static double along_axis(const Conversion *conversion, Camera camera, double zoom, double x,
                         double y, double value) {
    if (conversion->holds == MEASURE_RANGE)
        return value /
               sqrt(1 + square((x - camera.cx) / camera.fx) + square((y - camera.cy) / camera.fy));
    if (conversion->holds == MEASURE_DEPTH || value == 0)
        return value;
    double disparity = value + conversion->disparity_offset;
    double product = conversion->baseline ? conversion->baseline * camera.fx * zoom : 1;
    return disparity > 0 ? product / disparity : 0;
}

/* `scale` is NaN if nothing declares it. */
static bool find_scale(const Making *making, bool integers, double recorded, double *scale,
                       Error *error) {
    const Conversion *conversion = &making->capture->conversion;
    const json_t *notes = making->capture->notes, *given = json_object_get(notes, "depth_scale");
    const char *unit = json_string_value(json_object_get(notes, "depth_unit"));
    *scale = integers && given               ? json_number_value(given)
             : conversion->unit              ? conversion->unit
             : !isnan(recorded) || !integers ? recorded
                                             : preset_depth_scale(conversion->preset);
    if (*scale <= 0)
        return fail(error, "`depth_scale` must be above 0, not %g", *scale);
    if (unit && !depth_unit_parse(unit, scale, making->arena, error))
        return fail_in(error, "column depth_unit");
    return !(integers && given) || *scale == json_number_value(given) ||
           fail(error, "`depth_unit` means %g units a metre, but `depth_scale` is %g", *scale,
                json_number_value(given));
}

static bool read_map(const char *path, RawMapKind kind, Arena *arena, Bytes *file, RawMap *map,
                     Error *error) {
    return file_read(path, LIMIT_MEMBER_BYTES, arena, file, error) &&
           (raw_map_decode(*file, kind, arena, map, error) || fail_in(error, "%s", path));
}

static bool drop_invalid(const char *path, Plane map, Arena *arena, Error *error) {
    Bytes file;
    RawMap valid;
    if (!read_map(path, RAW_VALIDITY, arena, &file, &valid, error))
        return false;
    if (valid.plane.width != map.width || valid.plane.height != map.height)
        return fail(error, "%s: is %dx%d, but its depth map is %dx%d", path, valid.plane.width,
                    valid.plane.height, map.width, map.height);
    for (size_t i = 0; i < PIXELS(map); i++)
        map.values[i] = valid.plane.values[i] > 0 ? map.values[i] : 0;
    return true;
}

static bool fits_png(RawMap map) {
    bool fits = map.integers;
    for (size_t i = 0; fits && i < PIXELS(map.plane); i++)
        fits = map.plane.values[i] >= 0 && map.plane.values[i] <= UINT16_MAX;
    return fits;
}

static NewFile levels_file(Plane plane, double scale, Arena *arena) {
    uint16_t *levels = NEW(arena, uint16_t, PIXELS(plane));
    for (size_t i = 0; i < PIXELS(plane); i++)
        levels[i] = (uint16_t)plane.values[i];
    return (NewFile){".depth.png",
                     png_from_levels(levels, plane.width, plane.height, scale, arena)};
}

static NewFile floats_file(Plane plane, Arena *arena) {
    return (NewFile){".depth.npy", npy_from_plane(plane, arena)};
}

/* The two quarter turns undo each other, and every other orientation itself. */
static int undoing(int orientation) {
    enum { CLOCKWISE = 6, ANTICLOCKWISE = 8 };
    return orientation == CLOCKWISE       ? ANTICLOCKWISE
           : orientation == ANTICLOCKWISE ? CLOCKWISE
                                          : orientation;
}

/* The sample's own reader finds the holes, and how the map lies on the photograph. */
static bool store_as_metres(const Making *making, Plane values, double scale, Error *error) {
    const Conversion *conversion = &making->capture->conversion;
    Arena *arena = making->arena;
    /* Stereo matchers mark a failed match with a negative disparity. */
    for (size_t i = 0; conversion->holds == MEASURE_DISPARITY && i < PIXELS(values); i++)
        values.values[i] = values.values[i] > 0 ? values.values[i] : 0;
    making->sample->files[PART_DEPTH] = floats_file(values, arena);
    Sample opened;
    Plane depth;
    if (!open_so_far(making, &opened, error) || !can_convert(conversion, &opened, error))
        return false;
    opened.notes.unit_scale = scale;
    if (!sample_depth(&opened, arena, &depth, error))
        return false;
    double zoom = (double)depth.width / opened.width;
    for (int y = 0; y < depth.height; y++) {
        float *row = depth.values + (size_t)y * depth.width;
        double down = position_in(y, depth.height, opened.height);
        for (int x = 0; x < depth.width; x++)
            row[x] = (float)along_axis(conversion, opened.camera, zoom,
                                       position_in(x, depth.width, opened.width), down, row[x]);
    }
    if (opened.notes.frame == FRAME_STORED)
        depth = plane_orient(depth, undoing(opened.orientation), arena);
    making->sample->files[PART_DEPTH] = floats_file(depth, arena);
    return true;
}

static const char *stored_unit(double scale) {
    return scale == 1 ? "m" : scale == 100 ? "cm" : scale == 1000 ? "mm" : NULL;
}

static void declare_unit(json_t *notes, const char *unit) {
    if (unit)
        json_object_set_new(notes, "depth_unit", json_string(unit));
}

/* A file that the layout can hold as it is keeps its bytes. */
static bool add_depth(const Making *making, Error *error) {
    const Capture *capture = making->capture;
    const Conversion *conversion = &capture->conversion;
    Arena *arena = making->arena;
    const char *path = making->sample->sources[PART_DEPTH] = capture->paths[PART_DEPTH];
    Bytes file;
    RawMap map;
    double scale;
    if (!read_map(path, RAW_DEPTH, arena, &file, &map, error))
        return false;
    bool is_png = image_format(file) == FORMAT_PNG;
    if (!find_scale(making, map.integers, is_png ? png_depth_scale(file) : NAN, &scale, error))
        return false;
    if (map.integers)
        preset_unpack(conversion->preset, map.plane);
    if (capture->validity && !drop_invalid(capture->validity, map.plane, arena, error))
        return false;
    bool is_depth = conversion->holds == MEASURE_DEPTH, declared = !isnan(scale);
    bool edited = capture->validity || (map.integers && conversion->preset == PRESET_SUN);
    NewFile *stored = &making->sample->files[PART_DEPTH];
    if (is_depth && fits_png(map)) {
        *stored = is_png && !edited ? (NewFile){".depth.png", file}
                                    : levels_file(map.plane, scale, arena);
        if (json_object_get(capture->notes, "depth_unit") && stored_unit(scale))
            declare_unit(making->notes, stored_unit(scale));
        else if (declared)
            json_object_set_new(making->notes, "depth_scale", json_real(scale));
        return true;
    }
    if (is_depth && !map.integers && (!declared || stored_unit(scale))) {
        Error unused;
        Plane plane;
        bool keeps = !edited && npy_is(file) && npy_to_plane(file, arena, &plane, &unused);
        *stored = keeps ? (NewFile){".depth.npy", file} : floats_file(map.plane, arena);
        declare_unit(making->notes, stored_unit(scale));
        return true;
    }
    if (conversion->holds == MEASURE_DISPARITY && map.integers && !declared && conversion->baseline)
        return fail(
            error,
            "%s: holds integers: say how many make a pixel of disparity, as with --depth-unit 256",
            path);
    json_object_del(making->notes, "depth_scale");
    declare_unit(making->notes, declared || conversion->baseline ? "m" : NULL);
    return store_as_metres(making, map.plane, declared ? scale : map.integers ? 1000 : 1, error);
}

static bool convert_points(const Making *making, Error *error) {
    const Conversion *conversion = &making->capture->conversion;
    Sample opened;
    double scale;
    if (!open_so_far(making, &opened, error) || !can_convert(conversion, &opened, error) ||
        !find_scale(making, false, NAN, &scale, error))
        return false;
    if (isnan(scale) && !opened.notes.relative && conversion->holds != MEASURE_DISPARITY)
        return fail(error,
                    "the points have no unit: name their column metres, or give --depth-unit");
    for (size_t i = 0; i < opened.notes.point_count; i++) {
        KnownPoint point = opened.notes.points[i];
        if (isfinite(point.metres))
            json_array_set_new(json_array_get(json_object_get(making->notes, "points"), i), 2,
                               json_real(along_axis(conversion, opened.camera, 1, point.x, point.y,
                                                    point.metres / (isnan(scale) ? 1 : scale))));
    }
    return true;
}

static bool make(const Capture *capture, Arena *arena, NewSample *sample, Error *error) {
    Making making = {capture, arena, sample, json_keep(arena, json_deep_copy(capture->notes)), {0}};
    memcpy(making.names, capture->paths, sizeof making.names);
    making.names[PART_NOTES] = capture->place ? "its fields" : capture->paths[PART_PHOTO];
    sample->key = capture->key;
    sample->sources[PART_NOTES] = capture->validity; /* so that --force spares it too */
    if (capture->paths[PART_DEPTH] ||
        capture->converts_points) /* whose conversion declares its own */
        json_object_del(making.notes, "depth_unit");
    if (capture->conversion.relative && !json_object_get(making.notes, "relative"))
        json_object_set_new(making.notes, "relative", json_true());
    for (int part = 0; part < PART_COUNT; part++)
        if (part != PART_DEPTH && capture->paths[part] &&
            !import_file(capture->paths[part], part, arena, sample, error))
            return false;
    if (!add_camera(&making, error) ||
        (capture->converts_points && !convert_points(&making, error)) ||
        (capture->paths[PART_DEPTH] && !add_depth(&making, error)))
        return false;
    sample->files[PART_NOTES] =
        json_object_size(making.notes) ? notes_file(making.notes, arena) : (NewFile){0};
    return import_verify(sample, making.names, arena, error);
}

bool capture_make(const void *context, size_t index, Arena *arena, NewSample *sample,
                  Error *error) {
    const Capture *capture = (const Capture *)context + index;
    return make(capture, arena, sample, error) ||
           (capture->place && fail_in(error, "%s", capture->place));
}
