/* Netpbm's PBM, PGM and PPM, for a reader of pictures that follow one another in a stream. */
#pragma once

#include "base/arena.h"

/* The bytes that the picture at the start of `start` takes, header and all; 0 when `start` is too
 * short to tell. A raw picture's header is enough; a plain one, in decimal text, must be whole. */
bool pnm_picture_bytes(Bytes start, size_t *bytes, Error *error);
