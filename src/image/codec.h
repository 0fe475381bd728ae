/* Photographs, masks and depth maps to and from bytes. Errors give the cause; the caller adds the
 * file's name. The format is told by content, not by suffix. */
#pragma once

#include "image/cutout.h"

#define PHOTO_FORMATS "JPEG, PNG, WebP, HEIC, AVIF, TIFF or PNM"

typedef struct {
    int width, height;   /* upright */
    int orientation;     /* EXIF's, 1 to 8 */
    double focal_pixels; /* from EXIF, at this size; 0 when it gives none to believe */
    bool panorama;       /* its XMP says so: no pinhole camera took it */
} PhotoHeader;

/* A 35 mm equivalent in pixels: the two views have the same diagonal. */
double focal_from_35mm(double millimetres, int width, int height);

bool photo_read_header(Bytes file, Arena *arena, PhotoHeader *header, Error *error);

/* Upright RGB. Where the format has a cheaper way to a smaller copy, with at least `least_pixels`
 * pixels, it gives that; 0 asks for the full size. */
bool photo_decode(Bytes file, size_t least_pixels, Arena *arena, Cutout *photo, Error *error);

/* Grey levels and palette indices are ids as they are; a colour is the id 0xRRGGBB. Alpha
 * counts where it tells apart what the colours do not. */
bool mask_decode(Bytes file, Arena *arena, LabelMap *mask, Error *error);
/* A 16-bit grey PNG's levels. */
bool levels_decode(Bytes file, Arena *arena, Plane *levels, Error *error);
/* A TIFF's first page as it is stored, in the machine's byte order. */
typedef struct {
    size_t width, height, channels;
    char kind; /* as NumPy's: u, i or f */
    int bytes; /* of each number */
    const void *data;
} StoredNumbers;
bool tiff_read_numbers(Bytes file, Arena *arena, StoredNumbers *numbers, Error *error);
/* The units a metre that png_from_levels recorded in a PNG, or NaN. */
double png_depth_scale(Bytes file);

Bytes png_from_image(Image image, Arena *arena);
Bytes png_from_bytes(BytePlane plane, Arena *arena);
/* Records `depth_scale` in a text chunk of that name, unless it is NaN. */
Bytes png_from_levels(const uint16_t *levels, int width, int height, double depth_scale,
                      Arena *arena);
/* 8-bit grey if the ids fit, else 16-bit grey, else a colour an id. */
Bytes png_from_mask(LabelMap mask, Arena *arena);
Bytes jpeg_from_image(Image image, int quality, Arena *arena);
