/* JSON in arenas. */
#pragma once

#include "base/arena.h"

#include <jansson.h>

/* Hands the reference to the arena and returns it. NULL counts as running out of memory. */
json_t *json_keep(Arena *arena, json_t *value);

/* Python writes NaN, Infinity and integers of any size, which jansson refuses. This puts them in
 * quotes, so that they are a fault only where a number is wanted. It may return `text` itself. */
Bytes json_quote_odd_numbers(Bytes text, Arena *arena);

/* UTF-8, or UTF-16 with a byte-order mark; odd numbers become strings. The arena owns the result.
 */
json_t *json_parse(Bytes text, Arena *arena, Error *error);

/* Reals have `digits` significant digits; 17 loses nothing. Ends with a newline, then a NUL. */
Bytes json_text(const json_t *value, bool indented, int digits, Arena *arena);

/* json_unpack, with its complaint as an Error. */
bool json_fields(const json_t *value, Error *error, const char *format, ...);

/* A whole number, whether it is written 640 or 640.0. */
bool json_whole(const json_t *value, json_int_t *number);

/* A new string from a file name or other bytes; what is not UTF-8 becomes U+FFFD. */
json_t *json_name(const char *text);
