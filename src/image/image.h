/* Rasters. Each is a view of rows without padding, top row first; an arena owns the pixels. */
#pragma once

#include "base/arena.h"

typedef struct {
    int width, height;
    uint8_t *rgb; /* three bytes a pixel, sRGB */
} Image;

typedef struct {
    int width, height;
    float *values;
} Plane;

typedef struct {
    int width, height;
    uint8_t *values;
} BytePlane;

typedef struct {
    int width, height;
    int32_t *ids; /* 0 to 2^24 - 1 */
} LabelMap;

#define PIXELS(raster) ((size_t)(raster).width * (size_t)(raster).height)

/* Fails for a raster that is empty or past the limits. */
bool raster_check_size(size_t width, size_t height, Error *error);

/* The pixels of a new raster are not set. */
static inline Image image_new(Arena *arena, int width, int height) {
    return (Image){width, height, NEW(arena, uint8_t, 3 * (size_t)width * (size_t)height)};
}

static inline Plane plane_new(Arena *arena, int width, int height) {
    return (Plane){width, height, NEW(arena, float, (size_t)width *(size_t)height)};
}

static inline BytePlane byte_plane_new(Arena *arena, int width, int height) {
    return (BytePlane){width, height, NEW(arena, uint8_t, (size_t)width * (size_t)height)};
}

static inline LabelMap label_map_new(Arena *arena, int width, int height) {
    return (LabelMap){width, height, NEW(arena, int32_t, (size_t)width * (size_t)height)};
}
