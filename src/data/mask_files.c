#include "data/mask_files.h"

#include "base/file.h"
#include "base/input_limits.h"
#include "base/numeric.h"
#include "data/coco_objects.h"
#include "data/mask_array.h"
#include "data/names.h"
#include "data/walk.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The object has the higher of the mask's two values. */
static bool take_object(LabelMap mask, const char *name, const ObjectSink *sink, Arena *arena,
                        Error *error) {
    int32_t low = INT32_MAX, high = 0;
    for (size_t i = 0; i < PIXELS(mask); i++) {
        low = MIN(low, mask.ids[i]);
        high = MAX(high, mask.ids[i]);
    }
    BytePlane inside = byte_plane_new(arena, mask.width, mask.height);
    uint8_t *restrict values = inside.values;
    int between = 0;
    for (size_t i = 0, count = PIXELS(mask); i < count; i++) {
        values[i] = (mask.ids[i] == high) & (high > 0);
        between |= (mask.ids[i] > low) & (mask.ids[i] < high);
    }
    if (between)
        return fail(error,
                    "%s: holds several segments, but each of several masks must be one object",
                    name);
    return sink->take(sink->context, inside, name, error) || fail_in(error, "%s", name);
}

/* In these, `labels` is NULL unless the file may be a map of labels. */
static bool read_array(SampleFile file, const ObjectSink *sink, Arena *arena, LabelMap *labels,
                       Error *error) {
    MaskArray stack;
    if (!mask_array_open(file.bytes, sink->sample, arena, &stack, error))
        return fail_in(error, "%s", file.name);
    if (labels && stack.count == 1)
        return mask_array_layer(&stack, 0, arena, labels, error) || fail_in(error, "%s", file.name);
    for (size_t i = 0; i < stack.count; i++) {
        ArenaMark mark = arena_mark(arena);
        const char *name =
            stack.count > 1 ? arena_printf(arena, "%s[%zu]", file.name, i) : file.name;
        LabelMap mask;
        if (!mask_array_layer(&stack, i, arena, &mask, error))
            return fail_in(error, "%s", name);
        if (!take_object(mask, name, sink, arena, error))
            return false;
        arena_rewind(arena, mark);
    }
    return true;
}

static bool read_file(const char *path, const ObjectSink *sink, Arena *arena, LabelMap *labels,
                      Error *error) {
    SampleFile file = {.name = path};
    bool is_json = name_parts(path_base(path)).role == PART_NOTES;
    if (!file_read(path, is_json ? LIMIT_MASK_JSON_BYTES : LIMIT_MEMBER_BYTES, arena, &file.bytes,
                   error))
        return false;
    if (is_json)
        return coco_objects_read(file, sink, arena, error);
    if (npy_is(file.bytes))
        return read_array(file, sink, arena, labels, error);
    Sample sample = *sink->sample;
    sample.files[PART_SEGMENTS] = file;
    LabelMap mask;
    return sample_segments(&sample, arena, labels ? labels : &mask, error) &&
           (labels || take_object(mask, path, sink, arena, error));
}

typedef struct {
    Arena *arena;
    const char *folder;
    LIST(const char *) paths;
} Search;

/* Pictures of any format count, so that one that is no PNG is refused and not passed over. */
static void note_mask(void *context, const char *name, size_t size) {
    (void)size;
    Search *search = context;
    int role = name_parts(name).role;
    const char *suffix = strrchr(name, '.');
    if (role == PART_PHOTO || role == PART_SEGMENTS || role == ROLE_UNSUPPORTED ||
        (role == ROLE_OTHER && suffix && !strcasecmp(suffix, ".npy")))
        PUSH(search->arena, search->paths, path_join(search->folder, name, search->arena));
}

static int by_number_in_name(const void *first, const void *second) {
    return strverscmp(*(const char *const *)first, *(const char *const *)second);
}

static bool list_masks(Search *search, const char *path, Error *error) {
    size_t before = search->paths.count;
    if (!path_is_folder(path)) {
        PUSH(search->arena, search->paths, path);
        return true;
    }
    search->folder = path;
    if (!folder_walk(path, arena_child(search->arena), note_mask, search, error))
        return false;
    if (search->paths.count == before)
        return fail(error, "%s: holds no mask, as PNG or .npy", path);
    qsort(search->paths.items + before, search->paths.count - before, sizeof *search->paths.items,
          by_number_in_name);
    return true;
}

bool mask_files_read(const char *const *paths, size_t count, const ObjectSink *sink, Arena *arena,
                     LabelMap *labels, Error *error) {
    *labels = (LabelMap){0};
    if (count == 1 && !path_is_folder(paths[0]))
        return read_file(paths[0], sink, arena, labels, error);
    Search search = {.arena = arena};
    for (size_t i = 0; i < count; i++)
        if (!list_masks(&search, paths[i], error))
            return false;
    Arena *scratch = arena_child(arena);
    for (size_t i = 0; i < search.paths.count; i++) {
        arena_reset(scratch);
        if (!read_file(search.paths.items[i], sink, scratch, NULL, error))
            return false;
    }
    return true;
}
