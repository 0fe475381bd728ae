/* Training crops for the contour network: turned, scaled, mirrored and recoloured at random. */
#pragma once

#include "base/random.h"
#include "tasks/edges/light/contours.h"
#include "train/edges/contour_loss.h"

enum { CROP = 7 * CONTOUR_BLOCK, CROP_PIXELS = CROP * CROP };

/* A pixel's red, green, blue and id, from the lowest byte up. */
typedef struct {
    int width, height;
    uint32_t pixels[];
} LabelledPhoto;

Bytes labelled_photo_pack(Image photo, LabelMap truth, int32_t void_id, Arena *arena);

typedef struct {
    uint64_t seed;
    uint8_t ids[CROP_PIXELS], rgb[3 * CROP_PIXELS];
} Crop;

/* `variety` is from 0 to 1: a photograph that is drawn often needs more. */
void crop_draw(const LabelledPhoto *photo, double variety, Random *random, Crop *crop);
