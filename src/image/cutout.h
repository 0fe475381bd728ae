/* Photographs with transparent parts. */
#pragma once

#include "image/image.h"

typedef struct {
    Image image;       /* laid over plain grey */
    BytePlane visible; /* 0 where nothing shows; zeroed when every pixel does */
} Cutout;

/* Given colours that are not premultiplied, and their alpha in `visible`, lays them over grey in
 * place. Fails when nothing shows. */
bool cutout_flatten(Cutout *cutout, Error *error);

/* Four bytes a pixel, from which cutout_flatten makes the same cut-out again. */
const uint8_t *cutout_rgba(Cutout cutout, Arena *arena);
