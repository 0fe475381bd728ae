/* Pictures that follow one another with nothing between to say where each ends. */
#pragma once

#include "base/arena.h"

#define SEQUENCE_FORMATS "PNM, PNG or JPEG"

/* The bytes that the picture at the start of `start` takes, which may be more than `start` has; 0
 * when it is too short to tell. */
bool sequence_picture_bytes(Bytes start, size_t *bytes, Error *error);
