#include "data/coco_objects.h"

#include "base/file.h"
#include "data/coco_mask.h"
#include "data/names.h"
#include "image/orient.h"

#include <ctype.h>
#include <string.h>

/* The image that is the photograph. */
typedef struct {
    const char *id; /* NULL: every annotation is its */
    Size size;      /* for polygons */
} Subject;

/* Tools write one id as 7, 7.0 and "7". NULL when there is none. */
static const char *id_text(const json_t *owner, const char *field, Arena *arena) {
    const json_t *id = json_object_get(owner, field);
    json_int_t number;
    return json_whole(id, &number) ? arena_printf(arena, "%lld", (long long)number)
                                   : json_string_value(id);
}

static bool read_size(const json_t *width, const json_t *height, Size *size, Error *error) {
    json_int_t columns, rows;
    if (!json_whole(width, &columns) || !json_whole(height, &rows) || columns < 0 || rows < 0)
        return fail(error, "a width and a height must be whole numbers");
    *size = (Size){(int)columns, (int)rows};
    return raster_check_size((size_t)columns, (size_t)rows, error);
}

static bool choose_listed(const json_t *images, const char *stem, Arena *arena, Subject *subject,
                          Error *error) {
    const json_t *chosen = NULL;
    for (size_t i = 0; i < json_array_size(images); i++) {
        const json_t *image = json_array_get(images, i);
        const char *name = json_string_value(json_object_get(image, "file_name"));
        name = path_stem(path_base(name_normalise(name ? name : "", arena)), arena);
        if (json_array_size(images) > 1 && strcmp(name, stem) != 0)
            continue;
        if (chosen)
            return fail(error, "several of its `images` are named '%s'", stem);
        chosen = image;
    }
    if (!chosen)
        return fail(error, "none of its `images` is named '%s', as the photograph is", stem);
    subject->id = id_text(chosen, "id", arena);
    if (!subject->id)
        return fail(error, "the photograph's entry in `images` has no `id`");
    const json_t *width = json_object_get(chosen, "width");
    return !width || read_size(width, json_object_get(chosen, "height"), &subject->size, error);
}

/* COCO's photographs have names that end in their id, padded with zeros. */
static const char *final_number(const char *stem) {
    const char *start = stem + strlen(stem);
    while (start > stem && isdigit((unsigned char)start[-1]))
        start--;
    while (start[0] == '0' && start[1])
        start++;
    return start;
}

static bool choose_unlisted(const json_t *annotations, const char *stem, Arena *arena,
                            Subject *subject, Error *error) {
    const char *first = NULL, *number = final_number(stem);
    bool several = false;
    for (size_t i = 0; i < json_array_size(annotations); i++) {
        const char *id = id_text(json_array_get(annotations, i), "image_id", arena);
        if (!id)
            continue;
        first = first ? first : id;
        several |= strcmp(id, first) != 0;
        if (!strcmp(id, stem) || (!subject->id && !strcmp(id, number)))
            subject->id = id;
    }
    return subject->id || !several ||
           fail(error,
                "holds the masks of several images, and no `image_id` is '%s' or the number "
                "that ends it: name the photograph by its id",
                stem);
}

static void paint_runs(Runs runs, BytePlane inside) {
    memset(inside.values, 0, PIXELS(inside));
    for (const Run *run = runs.items; runs.count--; run++) {
        size_t x = run->start / inside.height, y = run->start % inside.height;
        for (size_t left = run->end - run->start; left--;) {
            inside.values[y * inside.width + x] = 1;
            if (++y == (size_t)inside.height)
                y = 0, x++;
        }
    }
}

static bool read_object(const json_t *annotation, Size size, const char *name,
                        const ObjectSink *sink, Arena *arena, Error *error) {
    const json_t *segmentation = json_object_get(annotation, "segmentation");
    const json_t *sides = json_object_get(segmentation, "size");
    if (!segmentation)
        return fail(error, "has no `segmentation`");
    int orientation;
    Runs runs;
    if ((sides && !read_size(json_array_get(sides, 1), json_array_get(sides, 0), &size, error)) ||
        !sample_map_orientation(sink->sample, PART_SEGMENTS, size.width, size.height, &orientation,
                                error) ||
        !coco_mask_runs(segmentation, size, arena, &runs, error))
        return false;
    BytePlane inside = byte_plane_new(arena, size.width, size.height);
    paint_runs(runs, inside);
    return sink->take(sink->context, byte_plane_orient(inside, orientation, arena), name, error);
}

static bool read_objects(const char *file, const json_t *annotations, Subject subject,
                         const ObjectSink *sink, Arena *arena, Error *error) {
    size_t found = 0;
    Arena *scratch = arena_child(arena);
    for (size_t i = 0; i < json_array_size(annotations); i++) {
        arena_reset(scratch);
        const json_t *annotation = json_array_get(annotations, i);
        const char *image = id_text(annotation, "image_id", scratch);
        if (subject.id && image && strcmp(image, subject.id) != 0)
            continue;
        const char *id = id_text(annotation, "id", scratch);
        const char *name = id ? arena_printf(scratch, "%s#%s", file, id)
                              : arena_printf(scratch, "%s[%zu]", file, i);
        if (!read_object(annotation, subject.size, name, sink, scratch, error))
            return fail_in(error, "%s", name);
        found++;
    }
    return found || fail(error, "%s: has no annotation of this photograph", file);
}

bool coco_objects_read(SampleFile file, const ObjectSink *sink, Arena *arena, Error *error) {
    const json_t *json = json_parse(file.bytes, arena, error);
    if (!json)
        return fail_in(error, "%s", file.name);
    const json_t *annotations = json_is_array(json) ? json : json_object_get(json, "annotations");
    if (!json_is_array(annotations))
        return fail(error, "%s: must be a list of annotations, or hold one as `annotations`",
                    file.name);
    const json_t *images = json_object_get(json, "images");
    const char *stem = path_base(sink->sample->key);
    Subject subject = {.size = {sink->sample->width, sink->sample->height}};
    if (json_array_size(images) ? !choose_listed(images, stem, arena, &subject, error)
                                : !choose_unlisted(annotations, stem, arena, &subject, error))
        return fail_in(error, "%s", file.name);
    return read_objects(file.name, annotations, subject, sink, arena, error);
}
