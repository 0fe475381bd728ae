/* Masks that were painted on a transparent layer, or cut out of a photograph. */
#pragma once

#include "image/image.h"

/* Alpha is the mask when the colours are all one, or are a photograph's. Otherwise the colours are,
 * but what is transparent takes the lowest free id if it has a colour that also shows. Returns one
 * of the two maps, and may change it. */
LabelMap mask_with_alpha(LabelMap colours, LabelMap alpha, Arena *arena);
