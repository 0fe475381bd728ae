#include "data/model_file.h"

#include "base/buffer.h"
#include "base/random.h"

#include <string.h>

static const char *full_name(Section section, const char *name) {
    return arena_printf(section.set->arena, "%s%s", section.prefix, name);
}

static Section child_section(Section parent, const char *name) {
    const char *prefix = arena_printf(parent.set->arena, "%s%s/", parent.prefix, name);
    return (Section){json_object_get(parent.json, name), prefix, parent.set};
}

/* An array's name within the section, or NULL if it lies outside. */
static const char *name_within(Section section, const NamedArray *named) {
    size_t length = strlen(section.prefix);
    return strncmp(named->name, section.prefix, length) ? NULL : named->name + length;
}

static NamedArray *find_array(Section section, const char *name) {
    for (size_t i = 0; i < section.set->arrays.count; i++) {
        const char *own = name_within(section, &section.set->arrays.items[i]);
        if (own && !strcmp(own, name))
            return &section.set->arrays.items[i];
    }
    return NULL;
}

Section section_root(Section section) {
    return (Section){section.set->root, "", section.set};
}

Section section_add(Section parent, const char *name) {
    if (!section_has(parent, name) && json_object_set_new(parent.json, name, json_object()))
        out_of_memory();
    return child_section(parent, name);
}

bool section_has(Section parent, const char *name) {
    return json_is_object(json_object_get(parent.json, name));
}

bool section_find(Section parent, const char *name, Section *child, Error *error) {
    if (!section_has(parent, name))
        return fail(error, "the model has no section %s%s", parent.prefix, name);
    *child = child_section(parent, name);
    return true;
}

uint64_t section_hash(Section section) {
    Arena *arena = section.set->arena;
    ArenaMark mark = arena_mark(arena);
    uint64_t hash = hash_text(0, json_text(section.json, false, 17, arena).data);
    arena_rewind(arena, mark);
    for (size_t i = 0; i < section.set->arrays.count; i++) {
        const NamedArray *named = &section.set->arrays.items[i];
        const char *name = name_within(section, named);
        if (!name)
            continue;
        const Array *array = &named->array;
        hash = hash_mix(hash_text(hash, name), array->type);
        hash = hash_bytes(hash, array->shape, array->rank * sizeof *array->shape);
        hash = hash_bytes(hash, array->data, array_bytes(array));
    }
    return hash;
}

void section_set(Section section, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    json_t *fields = json_vpack_ex(NULL, 0, format, arguments);
    va_end(arguments);
    if (json_object_update_new(section.json, fields))
        out_of_memory();
}

void section_put(Section section, const char *name, Array array) {
    array.data = arena_copy(section.set->arena, array.data, array_bytes(&array), 1);
    NamedArray *existing = find_array(section, name);
    if (existing)
        existing->array = array;
    else
        PUSH(section.set->arena, section.set->arrays,
             (NamedArray){full_name(section, name), array});
}

void section_copy(Section from, Section to) {
    if (json_object_update_new(to.json, json_deep_copy(from.json)))
        out_of_memory();
    for (size_t i = 0, count = from.set->arrays.count; i < count; i++) {
        NamedArray named = from.set->arrays.items[i];
        if (name_within(from, &named))
            section_put(to, name_within(from, &named), named.array);
    }
}

static const char *shape_text(const Array *array, Arena *arena) {
    Buffer text = {.arena = arena};
    buffer_printf(&text, "(");
    for (int axis = 0; axis < array->rank; axis++)
        if (array->shape[axis] == ANY_SIZE)
            buffer_printf(&text, "%sany", axis ? ", " : "");
        else
            buffer_printf(&text, "%s%zu", axis ? ", " : "", array->shape[axis]);
    buffer_printf(&text, ")");
    return text.data;
}

bool section_get(Section section, const char *name, Array *wanted, Error *error) {
    const NamedArray *found = find_array(section, name);
    if (!found)
        return fail(error, "the model has no array %s%s", section.prefix, name);
    const Array *array = &found->array;
    if (array->type != wanted->type)
        return fail(error, "the model's array %s has the wrong type", found->name);
    bool fits = array->rank == wanted->rank;
    for (int axis = 0; fits && axis < array->rank; axis++)
        fits = wanted->shape[axis] == ANY_SIZE || wanted->shape[axis] == array->shape[axis];
    if (!fits)
        return fail(error, "the model's array %s has the shape %s, not %s", found->name,
                    shape_text(array, section.set->arena), shape_text(wanted, section.set->arena));
    *wanted = *array;
    return true;
}
