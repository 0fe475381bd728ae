/* One number a pixel, from whichever format a sensor, a renderer or a script saved it in. Errors
 * give the cause; the caller adds the file's name. */
#pragma once

#include "data/npy.h"

typedef struct {
    Plane plane;
    bool integers; /* as the file stores them */
} RawMap;

typedef enum { RAW_DEPTH, RAW_VALIDITY } RawMapKind;

/* PNG, .npy, .npz, PFM, TIFF or EXR, told by content. Colour is taken if its channels are equal. */
bool raw_map_decode(Bytes file, RawMapKind kind, Arena *arena, RawMap *map, Error *error);

/* Whether the suffix is that of one of those formats. */
bool name_is_of_map(const char *name);

/* These give rows x columns x channels, top row first. */
bool pfm_decode(Bytes file, Arena *arena, Array *array, Error *error);
bool exr_decode(Bytes file, Arena *arena, Array *array, Error *error);
