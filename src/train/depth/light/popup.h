/* Depth, up to a scale, from labelled regions, after Hoiem, Efros and Hebert (2005): the ground is
 * flat, and other regions stand on it or behind what does. It is rough, but it lets real outdoor
 * photographs teach shape where only rendered ones have depth. */
#pragma once

#include "image/image.h"

/* `ground` and `sky` are 0, 1 or NaN for each of `segments`' pixels, and `horizon` is a share of
 * the height. Writes natural logarithms to `log_depth`, which is NaN at first and stays so where
 * nothing follows. */
void popup_depth(LabelMap segments, const float *ground, const float *sky, float horizon,
                 Arena *scratch, float *log_depth);
