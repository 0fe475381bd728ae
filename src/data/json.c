#include "data/json.h"

#include "base/buffer.h"
#include "base/input_limits.h"
#include "data/text.h"

#include <stdlib.h>
#include <string.h>

static void release_value(void *value) {
    json_decref(value);
}

json_t *json_keep(Arena *arena, json_t *value) {
    if (!value)
        out_of_memory();
    arena_defer(arena, release_value, value);
    return value;
}

static bool nests_too_deeply(Bytes text) {
    const char *characters = text.data;
    bool quoted = false;
    ptrdiff_t depth = 0;
    for (size_t i = 0; i < text.size && depth <= LIMIT_JSON_DEPTH; i++) {
        char character = characters[i];
        if (character == '"')
            quoted = !quoted;
        else if (quoted)
            i += character == '\\';
        else
            depth +=
                (character == '[' || character == '{') - (character == ']' || character == '}');
    }
    return depth > LIMIT_JSON_DEPTH;
}

static bool parse(Bytes file, Arena *arena, json_t **value, Error *error) {
    Bytes text;
    if (!text_decode(file, arena, &text, error))
        return false;
    if (!text.size)
        return fail(error, "is empty, which is not valid JSON");
    if (nests_too_deeply(text))
        return fail(error, "the JSON is nested past the limit of %d levels", LIMIT_JSON_DEPTH);
    json_error_t problem;
    *value = json_loadb(text.data, text.size, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &problem);
    if (*value)
        return true;
    if (!*problem.text || json_error_code(&problem) == json_error_out_of_memory)
        return fail(error, "out of memory");
    return fail(error, "malformed JSON at line %d, column %d: %s", problem.line, problem.column,
                problem.text);
}

json_t *json_parse(Bytes text, Arena *arena, Error *error) {
    json_t *value;
    return parse(text, arena, &value, error) ? json_keep(arena, value) : NULL;
}

static int append_text(const char *text, size_t size, void *buffer) {
    buffer_append(buffer, text, size);
    return 0;
}

Bytes json_text(const json_t *value, bool indented, int digits, Arena *arena) {
    Buffer text = {.arena = arena};
    size_t flags = JSON_ENCODE_ANY | JSON_REAL_PRECISION(digits) | JSON_INDENT(indented ? 2 : 0);
    if (json_dump_callback(value, append_text, &text, flags))
        out_of_memory();
    buffer_append(&text, "\n", 1);
    return buffer_bytes(&text);
}

bool json_fields(const json_t *value, Error *error, const char *format, ...) {
    json_error_t problem;
    va_list arguments;
    va_start(arguments, format);
    int failed = json_vunpack_ex((json_t *)value, &problem, 0, format, arguments);
    va_end(arguments);
    return !failed || fail(error, "unexpected JSON: %s", problem.text);
}

json_t *json_name(const char *text) {
    static const char replacement[3] = "\xef\xbf\xbd";
    size_t size = strlen(text), used = 0;
    char *clean = malloc(sizeof replacement * size + 1);
    if (!clean)
        return NULL;
    for (size_t at = 0; at < size;) {
        size_t length = utf8_length(text + at, size - at);
        memcpy(clean + used, length ? text + at : replacement,
               length ? length : sizeof replacement);
        used += length ? length : sizeof replacement;
        at += length ? length : 1;
    }
    json_t *name = json_stringn(clean, used);
    free(clean);
    return name;
}
