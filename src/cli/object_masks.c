#include "cli/object_masks.h"

#include "base/file.h"
#include "base/input_limits.h"
#include "base/numeric.h"

#include <string.h>

/* The object has the higher of the mask's two values. */
static bool find_object(LabelMap mask, int32_t *value, size_t *area, Error *error) {
    int32_t low = INT32_MAX, high = 0;
    for (size_t i = 0; i < PIXELS(mask); i++) {
        low = MIN(low, mask.ids[i]);
        high = MAX(high, mask.ids[i]);
    }
    size_t inside = 0, between = 0;
    for (size_t i = 0; i < PIXELS(mask); i++) {
        inside += mask.ids[i] == high;
        between += mask.ids[i] > low && mask.ids[i] < high;
    }
    *value = high;
    *area = inside;
    if (between)
        return fail(error, "holds several segments, but each of several masks must be one object");
    return high || fail(error, "the mask is empty");
}

/* `areas` is by segment. */
static bool add_object(Sample sample, const char *path, int32_t id, size_t *areas, Arena *arena,
                       LabelMap segments, Error *error) {
    SampleFile *file = &sample.files[PART_SEGMENTS];
    *file = (SampleFile){.name = path};
    LabelMap mask;
    int32_t value;
    if (!file_read(path, LIMIT_MEMBER_BYTES, arena, &file->bytes, error) ||
        !sample_segments(&sample, arena, &mask, error))
        return false;
    if (!find_object(mask, &value, &areas[id], error))
        return fail_in(error, "%s", path);
    for (size_t i = 0; i < PIXELS(mask); i++)
        if (mask.ids[i] == value && areas[id] < areas[segments.ids[i]])
            segments.ids[i] = id;
    return true;
}

bool object_masks_combine(const Sample *sample, const char *const *paths, size_t count,
                          Arena *arena, LabelMap *segments, Error *error) {
    *segments = label_map_new(arena, sample->width, sample->height);
    memset(segments->ids, 0, PIXELS(*segments) * sizeof *segments->ids);
    size_t *areas = NEW(arena, size_t, count + 1);
    areas[0] = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        ArenaMark mark = arena_mark(arena);
        if (!add_object(*sample, paths[i], (int32_t)i + 1, areas, arena, *segments, error))
            return false;
        arena_rewind(arena, mark);
    }
    bool *shows = NEW_ZERO(arena, bool, count + 1);
    for (size_t i = 0; i < PIXELS(*segments); i++)
        shows[segments->ids[i]] = true;
    for (size_t i = 0; i < count; i++)
        if (!shows[i + 1])
            return fail(error, "%s: the other masks cover all of this one: leave it out", paths[i]);
    return true;
}
