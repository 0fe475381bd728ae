/* What codec.c needs of each file format. Sizes and pixels are as stored, before any turning. */
#pragma once

#include "image/codec.h"

#define DEPTH_SCALE_KEYWORD "depth_scale"

typedef struct {
    int width, height;
    Bytes exif; /* from its TIFF header on; empty when there is none */
    Bytes xmp;  /* likewise */
} StoredHeader;

bool jpeg_stored_header(Bytes file, Arena *arena, StoredHeader *header, Error *error);
bool jpeg_stored_image(Bytes file, size_t least_pixels, Arena *arena, Image *image, Error *error);
bool png_stored_header(Bytes file, Arena *arena, StoredHeader *header, Error *error);
bool png_stored_image(Bytes file, Arena *arena, Cutout *photo, Error *error);

/* Sets all but the size. Damaged or absent tags leave the defaults. */
void metadata_read(StoredHeader stored, Arena *arena, PhotoHeader *header);
