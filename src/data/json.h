/* JSON in arenas. */
#pragma once

#include "base/arena.h"

#include <jansson.h>

/* Hands the reference to the arena and returns it. NULL counts as running out of memory. */
json_t *json_keep(Arena *arena, json_t *value);

/* UTF-8, or UTF-16 with a byte-order mark. The arena owns the result. */
json_t *json_parse(Bytes text, Arena *arena, Error *error);

/* Reals have `digits` significant digits; 17 loses nothing. Ends with a newline, then a NUL. */
Bytes json_text(const json_t *value, bool indented, int digits, Arena *arena);

/* json_unpack, with its complaint as an Error. */
bool json_fields(const json_t *value, Error *error, const char *format, ...);

/* A new string from a file name or other bytes; what is not UTF-8 becomes U+FFFD. */
json_t *json_name(const char *text);
