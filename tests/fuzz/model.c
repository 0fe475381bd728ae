/* An input is a byte that picks the model, a byte that varies the query, and a row of Edits.
 * With FUZZ_EXPLAIN set, each edit is printed. */
#include "targets.h"

#include "base/numeric.h"
#include "base/progress.h"
#include "tasks/several.h"

#include <float.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_MODELS = 64, WIDTH = 32, HEIGHT = 24 };

typedef struct {
    uint8_t kind, value;
    uint16_t target, place, spread;
} Edit;

typedef enum { EDIT_JSON, EDIT_ITEM, EDIT_ALL_ITEMS, EDIT_SHAPE, EDIT_KINDS } EditKind;

typedef struct {
    size_t count;
    Section models[MOST_MODELS];
    Arena arena;
} Originals;

static const Originals *originals(void) {
    static Originals all;
    const char *folder = getenv("FUZZ_MODELS");
    glob_t found;
    if (all.count)
        return &all;
    if (!folder || glob(arena_printf(&all.arena, "%s/*.strata", folder), 0, NULL, &found))
        abort();
    for (Error error; all.count < MIN(found.gl_pathc, (size_t)MOST_MODELS); all.count++)
        if (!model_file_read(found.gl_pathv[all.count], &all.arena, &all.models[all.count], &error))
            abort();
    globfree(&found);
    return &all;
}

/* Values at the edges of ranges, or else one near the old value. */
static double new_value(Edit edit, double old) {
    static const double edges[] = {0,     1,     -1,     2,       127,   255,       256,
                                   1000,  32767, -32768, 65535,   1e6,   INT32_MAX, INT32_MIN,
                                   1e-30, 1e30,  -1e30,  FLT_MAX, 1e300, -1e300};
    size_t choice = edit.value % (COUNT_OF(edges) + 4);
    const double near[] = {old + 1, old - 1, old * 2, edit.spread};
    double value = choice < COUNT_OF(edges) ? edges[choice] : near[choice - COUNT_OF(edges)];
    return CLAMP(value, -DBL_MAX, DBL_MAX);
}

typedef struct {
    json_t *parent;
    const char *key; /* of the nearest object */
    size_t index;
} Slot;

typedef LIST(Slot) Slots;

static void find_slots(json_t *parent, const char *name, Arena *arena, Slots *slots) {
    const char *key;
    json_t *child;
    size_t index;
    json_object_foreach (parent, key, child) {
        PUSH(arena, *slots, (Slot){parent, key, 0});
        find_slots(child, key, arena, slots);
    }
    json_array_foreach (parent, index, child) {
        PUSH(arena, *slots, (Slot){parent, name, index});
        find_slots(child, name, arena, slots);
    }
}

static const char *edit_json(json_t *root, Edit edit, Arena *arena) {
    Slots slots = {0};
    find_slots(root, "", arena, &slots);
    if (!slots.count)
        return "";
    Slot slot = slots.items[edit.target % slots.count];
    bool listed = json_is_array(slot.parent);
    json_t *old =
        listed ? json_array_get(slot.parent, slot.index) : json_object_get(slot.parent, slot.key);
    double number = new_value(edit, json_number_value(old));
    json_t *value = json_is_integer(old)   ? json_integer((json_int_t)CLAMP(number, -1e18, 1e18))
                    : json_is_real(old)    ? json_real(number)
                    : json_is_boolean(old) ? json_boolean(json_is_false(old))
                    : json_is_array(old)   ? json_array()
                    : edit.value % 2       ? json_string("")
                                           : json_null();
    const char *account = arena_printf(arena, "%s = %s", slot.key,
                                       (const char *)json_text(value, false, 9, arena).data);
    if (listed)
        json_array_set_new(slot.parent, slot.index, value);
    else
        json_object_set_new(slot.parent, slot.key, value);
    return account;
}

/* Floats stay finite, as model_file_decode sees to. */
static void edit_item(Array *array, size_t i, Edit edit) {
    void *data = (void *)array->data;
#define SET(Type, low, high)                                                                       \
    do {                                                                                           \
        double value = new_value(edit, ((Type *)data)[i]);                                         \
        ((Type *)data)[i] = (Type)CLAMP(value, low, high);                                         \
    } while (0)
    if (array->type == ARRAY_U8)
        SET(uint8_t, 0, UINT8_MAX);
    else if (array->type == ARRAY_I8)
        SET(int8_t, INT8_MIN, INT8_MAX);
    else if (array->type == ARRAY_U16)
        SET(uint16_t, 0, UINT16_MAX);
    else if (array->type == ARRAY_I16)
        SET(int16_t, INT16_MIN, INT16_MAX);
    else if (array->type == ARRAY_I32)
        SET(int32_t, INT32_MIN, INT32_MAX);
    else if (array->type == ARRAY_F16)
        ((uint16_t *)data)[i] = edit.value % 2 ? 0x7bff : edit.spread & 0xfbff;
    else if (array->type == ARRAY_F32)
        SET(float, -FLT_MAX, FLT_MAX);
    else
        SET(double, -DBL_MAX, DBL_MAX);
}

static const char *edit_array(NamedArray *named, Edit edit, Arena *arena) {
    Array *array = &named->array;
    size_t count = array_count(array);
    if (!count || !array->rank)
        return "";
    if (edit.kind == EDIT_SHAPE) {
        size_t *size = &array->shape[edit.place % array->rank];
        *size = edit.value % 2 ? *size - 1 : edit.spread % *size;
    }
    array->data = arena_copy(arena, array->data, array_bytes(array), 1);
    size_t place = (edit.place + ((size_t)edit.spread << 16)) % count;
    if (edit.kind == EDIT_SHAPE)
        return arena_printf(arena, "%s: axis %d is shorter", named->name, edit.place % array->rank);
    bool all = edit.kind == EDIT_ALL_ITEMS;
    for (size_t i = all ? 0 : place; i < (all ? count : place + 1); i++)
        edit_item(array, i, edit);
    return arena_printf(arena, "%s[%td]: a 1 would become %g", named->name,
                        all ? -1 : (ptrdiff_t)place, new_value(edit, 1));
}

static Query tiny_query(const Task *task, uint8_t variant, Arena *arena) {
    static const Anchor anchor = {3, 4, 2.5};
    Query query = {.photo = image_new(arena, WIDTH, HEIGHT),
                   .width = WIDTH,
                   .height = HEIGHT,
                   .camera = {.cx = WIDTH / 2.0, .cy = HEIGHT / 2.0},
                   .void_id = NO_VOID,
                   .anchors = &anchor,
                   .anchor_count = variant >> 1 & 1,
                   .wants_uncertainty = true};
    LabelMap segments = label_map_new(arena, WIDTH, HEIGHT);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        segments.ids[i] = i % WIDTH < 11 ? 0 : 1 + (i / WIDTH > 9);
        for (int channel = 0; channel < 3; channel++)
            query.photo.rgb[3 * i + channel] =
                (uint8_t)((segments.ids[i] == channel) * 200 + i * 7 % 31);
    }
    if (task->takes_segments && !(variant & 1))
        query.segments = segments;
    return query;
}

static bool predict_with(Section model, uint8_t variant, Arena *arena, Error *error) {
    LoadedTasks loaded = {0};
    SharedWork shared = {.arena = arena_child(arena)};
    bool done = tasks_load(model, &ALL_TASKS, arena, &loaded, error);
    for (size_t i = 0; done && i < loaded.count; i++) {
        const Task *task = loaded.items[i].task;
        Query query = tiny_query(task, variant, arena);
        query.shared = &shared;
        Prediction prediction = {0};
        done = task->predict(loaded.items[i].predictor, &query, arena, &prediction, error);
        for (const Output *output = task->outputs; done && output->name; output++)
            done = output->encode(&query, &prediction, arena, &(Bytes){0}, error);
    }
    return done;
}

bool fuzz_model(Bytes input, Arena *arena, Error *error) {
    const uint8_t *bytes = input.data;
    if (input.size < 2)
        return false;
    Section original = originals()->models[bytes[0] % originals()->count];
    ArraySet set = {arena, json_keep(arena, json_deep_copy(original.json)), original.set->arrays};
    set.arrays.items = NEW_COPY(arena, NamedArray, set.arrays.items, set.arrays.count);
    Section model = {set.root, "", &set};
    for (size_t at = 2; at + sizeof(Edit) <= input.size; at += sizeof(Edit)) {
        Edit edit;
        memcpy(&edit, bytes + at, sizeof edit);
        edit.kind %= EDIT_KINDS;
        const char *account =
            edit.kind == EDIT_JSON || !set.arrays.count
                ? edit_json(model.json, edit, arena)
                : edit_array(&set.arrays.items[edit.target % set.arrays.count], edit, arena);
        if (getenv("FUZZ_EXPLAIN"))
            say("%s %s: %s", json_string_value(json_object_get(original.json, "task")),
                json_string_value(json_object_get(original.json, "method")), account);
    }
    return predict_with(model, bytes[1], arena, error);
}
