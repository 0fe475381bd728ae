/* NumPy's .npy format. */
#pragma once

#include "image/image.h"

typedef enum {
    ARRAY_U8,
    ARRAY_I8,
    ARRAY_U16,
    ARRAY_I16,
    ARRAY_I32,
    ARRAY_F16,
    ARRAY_F32,
    ARRAY_F64,
    ARRAY_U32,
    ARRAY_I64,
    ARRAY_U64,
    ARRAY_BOOL,
} ArrayType;

enum { ARRAY_MAX_RANK = 4 };

/* In C order and the machine's byte order. */
typedef struct {
    ArrayType type;
    int rank;
    size_t shape[ARRAY_MAX_RANK];
    const void *data;
} Array;

size_t array_count(const Array *array);
size_t array_bytes(const Array *array);
bool array_is_finite(const Array *array);
float float_from_half(uint16_t bits);

bool array_holds_floats(const Array *array);
/* Writes array_count values. */
void array_to_floats(const Array *array, float *values);

/* Whether the file starts as a .npy does. */
bool npy_is(Bytes file);

Bytes npy_encode(const Array *array, Arena *arena);
/* With the header padded so that the items are aligned once the file stands at `offset`. */
Bytes npy_encode_at(const Array *array, size_t offset, Arena *arena);
/* The array may point into `file`. */
bool npy_decode(Bytes file, Arena *arena, Array *array, Error *error);

Bytes npy_from_plane(Plane plane, Arena *arena);
/* The same, with a header by which npy_is_prediction tells it from a user's or a true map. */
Bytes npy_from_prediction(Plane plane, Arena *arena);
bool npy_is_prediction(Bytes file);
/* A new predicted plane that lies within its `file`, which so needs no copy. */
Plane npy_prediction_new(int width, int height, Arena *arena, Bytes *file);
/* Two dimensions of 16-, 32- or 64-bit floats. */
bool npy_to_plane(Bytes file, Arena *arena, Plane *plane, Error *error);
