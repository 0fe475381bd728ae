/* A file's format, told by its first bytes. */
#pragma once

#include "base/arena.h"

typedef enum {
    FORMAT_OTHER,
    FORMAT_JPEG,
    FORMAT_PNG,
    FORMAT_WEBP,
    FORMAT_HEIC,
    FORMAT_AVIF,
    FORMAT_TIFF,
    FORMAT_PNM,
    FORMAT_COUNT
} ImageFormat;

typedef struct {
    const char *name, *suffix;
    const char *package; /* Debian's, of a library that is optional */
} FormatNames;

extern const FormatNames FORMAT_NAMES[FORMAT_COUNT];

/* No more of a file is looked at. */
enum { SIGNATURE_BYTES = 12 };

ImageFormat image_format(Bytes file);

/* Whether it is a photograph whatever its name. Raw files start as TIFF does, and text as PNM. */
bool is_surely_photo(Bytes file);

/* Fails, saying what the file is in place of the `wanted` formats. */
bool wrong_format(Bytes file, const char *wanted, Error *error);
