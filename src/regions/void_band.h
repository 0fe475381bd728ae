/* Void that was drawn as an outline around each object, as in Pascal VOC. */
#pragma once

#include "image/image.h"

/* If the void is such a band, a copy in which the segments on its two sides share it out, up to a
 * width of `widest` pixels across or down. Otherwise `mask` itself. It is a band when segments
 * hardly ever touch, and most of their border with void lies along such narrow stretches. */
LabelMap mask_close_band(LabelMap mask, int32_t void_id, int widest, Arena *arena);
