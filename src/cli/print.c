#include "cli/print.h"

#include "base/buffer.h"
#include "base/numeric.h"

#include <stdio.h>

enum { JSON_DIGITS = 7, NAME_WIDTH = 28, VALUE_WIDTH = 12 };

void print_json(const json_t *value, Arena *arena) {
    Bytes text = json_text(value, false, JSON_DIGITS, arena);
    fwrite(text.data, 1, text.size, stdout);
}

/* Names come from users' files, and must not drive the terminal. */
static void append_text(Buffer *line, const char *text) {
    for (; *text; text++)
        buffer_append(line, (unsigned char)*text < ' ' || *text == '\177' ? "?" : text, 1);
}

static void append_value(Buffer *line, const json_t *value) {
    if (json_is_string(value))
        append_text(line, json_string_value(value));
    else if (json_is_integer(value))
        buffer_printf(line, "%lld", (long long)json_integer_value(value));
    else if (json_is_real(value))
        buffer_printf(line, "%.4g", json_real_value(value));
    else if (json_is_boolean(value))
        append_text(line, json_is_true(value) ? "yes" : "no");
    for (size_t i = 0; i < json_array_size(value); i++) {
        append_text(line, i ? " " : "");
        append_value(line, json_array_get(value, i));
    }
}

static void pad(Buffer *line, size_t column) {
    buffer_printf(line, "%*s", (int)(MAX(column, line->size + 1) - line->size), "");
}

static void print_field(const char *name, const json_t *value, const json_t *beside, int depth,
                        Arena *arena) {
    Buffer line = {.arena = arena};
    buffer_printf(&line, "%*s", 2 * depth, "");
    append_text(&line, name);
    const json_t *first = json_array_get(value, 0);
    bool is_table = json_is_array(first) || json_is_object(first);
    if (!json_is_object(value) && !is_table) {
        pad(&line, NAME_WIDTH);
        append_value(&line, value);
        if (beside && !json_is_array(beside)) {
            pad(&line, NAME_WIDTH + VALUE_WIDTH);
            append_value(&line, beside);
        }
    }
    puts(line.data);
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)value, key, member)
        print_field(key, member, json_object_get(beside, key), depth + 1, arena);
    for (size_t i = 0; is_table && i < json_array_size(value); i++)
        print_field(arena_printf(arena, "%zu", i), json_array_get(value, i), NULL, depth + 1,
                    arena);
}

void print_fields(const json_t *object, const json_t *beside, Arena *arena) {
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)object, key, member)
        print_field(key, member, json_object_get(beside, key), 0, arena);
}
