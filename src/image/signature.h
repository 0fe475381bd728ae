/* A file's format, told by its first bytes. */
#pragma once

#include "base/arena.h"

typedef enum { FORMAT_OTHER, FORMAT_JPEG, FORMAT_PNG } ImageFormat;

/* No more of a file is looked at. */
enum { SIGNATURE_BYTES = 12 };

ImageFormat image_format(Bytes file);

/* Fails, saying what the file is in place of the `wanted` formats. */
bool wrong_format(Bytes file, const char *wanted, Error *error);
