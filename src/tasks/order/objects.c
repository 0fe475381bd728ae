#include "tasks/order/objects.h"

#include "base/input_limits.h"
#include "base/simd.h"

Objects objects_new(int width, int height, Arena *arena) {
    Objects objects = {.map = {width, height, NEW_ZERO(arena, int32_t, (size_t)width * height)}};
    PUSH(arena, objects.masks, (ObjectMask){"background", SIZE_MAX});
    return objects;
}

KERNEL static int count_inside(const uint8_t *row, size_t width) {
    int count = 0;
    for (size_t x = 0; x < width; x++)
        count += row[x] != 0;
    return count;
}

bool objects_add(Objects *objects, const uint8_t *inside, const char *name, Arena *arena,
                 Error *error) {
    if (objects->masks.count == LIMIT_SEGMENTS)
        return fail(error, "there are more masks than the limit of %d", LIMIT_SEGMENTS - 1);
    size_t width = (size_t)objects->map.width, area = 0, start = 0, end = 0;
    for (size_t row = 0; row < PIXELS(objects->map); row += width) {
        int count = count_inside(inside + row, width);
        start = area ? start : row;
        end = count ? row + width : end;
        area += count;
    }
    int32_t id = (int32_t)objects->masks.count, *ids = objects->map.ids;
    PUSH(arena, objects->masks, (ObjectMask){name ? arena_printf(arena, "%s", name) : NULL, area});
    for (size_t i = start; i < end; i++)
        if (inside[i] && area < objects->masks.items[ids[i]].area)
            ids[i] = id;
    return true;
}

static void set_name(json_t *segment, const char *name) {
    if (name && json_object_set_new(segment, "name", json_name(name)))
        out_of_memory();
}

void objects_name(const Objects *objects, int32_t void_id, json_t *answer, Arena *arena) {
    const json_t *segments = json_object_get(answer, "segments");
    bool *shows = NEW_ZERO(arena, bool, objects->masks.count);
    for (size_t i = 0; i < json_array_size(segments); i++) {
        json_t *segment = json_array_get(segments, i);
        json_int_t id = json_integer_value(json_object_get(segment, "id"));
        shows[id] = true;
        set_name(segment, objects->masks.items[id].name);
    }
    json_t *hidden = json_array();
    if (json_object_set_new(answer, "hidden", hidden))
        out_of_memory();
    for (int id = 1; id < (int)objects->masks.count; id++) {
        if (shows[id] || id == void_id)
            continue;
        json_t *object = json_pack("{s:i}", "id", id);
        if (json_array_append_new(hidden, object))
            out_of_memory();
        set_name(object, objects->masks.items[id].name);
    }
}
