/* The encodings of users' text files. */
#pragma once

#include "base/arena.h"

/* UTF-8 without a byte-order mark, from UTF-8 with or without one or UTF-16 with one. Anything else
 * is an error. The result may point into `file`. */
bool text_decode(Bytes file, Arena *arena, Bytes *text, Error *error);

/* The length of the well-formed UTF-8 character that `text` starts with, or 0. */
size_t utf8_length(const char *text, size_t size);
