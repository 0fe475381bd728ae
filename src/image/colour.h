/* Colour spaces. */
#pragma once

#include "image/image.h"

typedef struct {
    Plane channel[3];
} ColourPlanes;

/* Luma, 0 to 255, by BT.601's weights. */
Plane image_grey(Image image, Arena *arena);
/* As in JPEG: 0 to 255, with neutral chroma at 128. */
ColourPlanes image_ycbcr(Image image, Arena *arena);
/* CIELAB under D65: L from 0 to 100. */
ColourPlanes image_lab(Image image, Arena *arena);
