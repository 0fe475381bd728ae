/* What codec.c needs of each file format. Sizes and pixels are as stored, before any turning. */
#pragma once

#include "image/codec.h"

#define DEPTH_SCALE_KEYWORD "depth_scale"

/* The EXIF tags that matter here. An absent one is 0. */
typedef struct {
    double orientation;
    double width, height; /* as taken */
    double focal, focal_35mm;
    double sensor_resolution, resolution_unit;
    bool names_lens;
} ExifTags;

typedef struct {
    int width, height;
    ExifTags tags;
    Bytes xmp; /* empty when there is none */
} StoredHeader;

typedef struct {
    bool (*header)(Bytes file, Arena *arena, StoredHeader *header, Error *error);
    /* `photo` comes zeroed. `least_pixels` is as for photo_decode. */
    bool (*pixels)(Bytes file, size_t least_pixels, Arena *arena, Cutout *photo, Error *error);
} PhotoReader;

/* The last three exist only if configure found their libraries. HEIF holds HEIC and AVIF. */
extern const PhotoReader JPEG_READER, PNG_READER, PNM_READER, WEBP_READER, HEIF_READER, TIFF_READER;

/* 1, 2, 4 or 8: the most that the sides can be divided by, as `least_pixels` allows. */
static inline int shrink_factor(size_t width, size_t height, size_t least_pixels) {
    size_t shrink = 1;
    while (least_pixels && shrink < 8 &&
           (width / (2 * shrink)) * (height / (2 * shrink)) >= least_pixels)
        shrink *= 2;
    return (int)shrink;
}

/* `exif` starts at its TIFF header, or at the label before that. Damaged tags are absent. */
ExifTags exif_tags(Bytes exif, Arena *arena);

/* Sets all but the size. */
void metadata_read(StoredHeader stored, Arena *arena, PhotoHeader *header);
