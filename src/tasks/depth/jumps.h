/* Keeping the jumps of a single enlarged surface sharp. */
#pragma once

#include "image/image.h"

/* `large` is `small`, of inverse depths, enlarged linearly. Across a jump in a finely sampled map,
 * each of its pixels takes the side whose colour it has. */
void sharpen_jumps(Plane small, Image photo, Plane large);
