#include "tasks/scene/classes.h"

bool sample_has_class(const Sample *sample, const char *label) {
    const json_t *value = json_object_get(sample->notes.json, label);
    return json_string_length(value) > 0 || json_is_number(value) || json_is_boolean(value);
}

const char *sample_class(const Sample *sample, const char *label, Arena *arena) {
    if (!sample_has_class(sample, label))
        return NULL;
    const json_t *value = json_object_get(sample->notes.json, label);
    if (json_is_number(value))
        return arena_printf(arena, "%.15g", json_number_value(value));
    if (json_is_boolean(value))
        return json_is_true(value) ? "true" : "false";
    return json_string_value(value);
}

bool classes_load(Section section, Arena *arena, ClassNames *classes, Error *error) {
    const json_t *list = json_object_get(section.json, "classes");
    size_t count = json_array_size(list);
    if (!json_is_array(list) || count > MOST_CLASSES)
        return fail(error, "`classes` must be a list of at most %d names", MOST_CLASSES);
    const char **names = NEW(arena, const char *, count);
    for (size_t i = 0; i < count; i++) {
        names[i] = json_string_value(json_array_get(list, i));
        if (!names[i])
            return fail(error, "class %zu has no name", i);
    }
    *classes = (ClassNames){(int)count, names};
    return true;
}

void classes_save(ClassNames classes, Section section) {
    json_t *list = json_array();
    for (int i = 0; i < classes.count; i++)
        json_array_append_new(list, json_string(classes.names[i]));
    section_set(section, "{s:o}", "classes", list);
}
