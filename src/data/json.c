#include "data/json.h"

#include "base/buffer.h"
#include "base/input_limits.h"
#include "base/numeric.h"
#include "data/text.h"

#include <ctype.h>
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

static bool is_in_word(char character) {
    return isalnum((unsigned char)character) || character == '-' || character == '+' ||
           character == '.';
}

/* Where the next string, word or single character ends. */
static size_t token_end(Bytes text, size_t at) {
    const char *characters = text.data;
    char first = characters[at++];
    if (first == '"') {
        while (at < text.size && characters[at] != '"')
            at += 1 + (characters[at] == '\\');
        return MIN(at + 1, text.size);
    }
    while (is_in_word(first) && at < text.size && is_in_word(characters[at]))
        at++;
    return at;
}

static bool nests_too_deeply(Bytes text) {
    ptrdiff_t depth = 0;
    for (size_t at = 0; at < text.size && depth <= LIMIT_JSON_DEPTH; at = token_end(text, at)) {
        char first = ((const char *)text.data)[at];
        depth += (first == '[' || first == '{') - (first == ']' || first == '}');
    }
    return depth > LIMIT_JSON_DEPTH;
}

static bool is_odd_number(const char *word, size_t size) {
    static const char largest[] = "9223372036854775807";
    if (*word == '-')
        word++, size--;
    size_t digits = 0;
    while (digits < size && isdigit((unsigned char)word[digits]))
        digits++;
    if (digits == size)
        return size > strlen(largest) ||
               (size == strlen(largest) && memcmp(word, largest, size) > 0);
    return (size == strlen("NaN") && !memcmp(word, "NaN", size)) ||
           (size == strlen("Infinity") && !memcmp(word, "Infinity", size));
}

Bytes json_quote_odd_numbers(Bytes text, Arena *arena) {
    const char *characters = text.data;
    Buffer quoted = {.arena = arena};
    size_t copied = 0;
    for (size_t at = 0, end; at < text.size; at = end) {
        end = token_end(text, at);
        if (!is_odd_number(characters + at, end - at))
            continue;
        buffer_append(&quoted, characters + copied, at - copied);
        buffer_printf(&quoted, "\"%.*s\"", (int)(end - at), characters + at);
        copied = end;
    }
    if (!copied)
        return text;
    buffer_append(&quoted, characters + copied, text.size - copied);
    return buffer_bytes(&quoted);
}

static bool parse(Bytes file, Arena *arena, json_t **value, Error *error) {
    Bytes text;
    if (!text_decode(file, arena, &text, error))
        return false;
    if (!text.size)
        return fail(error, "is empty, which is not valid JSON");
    if (nests_too_deeply(text))
        return fail(error, "the JSON is nested past the limit of %d levels", LIMIT_JSON_DEPTH);
    text = json_quote_odd_numbers(text, arena);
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

bool json_whole(const json_t *value, json_int_t *number) {
    double real = json_real_value(value);
    bool whole = json_is_real(value) && real == floor(real) && fabs(real) <= 0x1p53;
    *number = whole ? (json_int_t)real : json_integer_value(value);
    return whole || json_is_integer(value);
}

json_t *json_name(const char *text) {
    static const char replacement[] = {'\xef', '\xbf', '\xbd'};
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
