/* Finding the picture between the bars of a letterboxed frame.
 *
 * Bars come in opposite pairs, are black without noise or shading, and end in a straight edge
 * across the frame. A night sky or a dark wall lacks one of those at least. Transparent padding
 * round a rectangle counts as bars too. */
#pragma once

#include "image/cutout.h"
#include "image/picture.h"

/* `photo` shows the frame at its size or smaller. */
Picture picture_find(Cutout photo, Size frame);
