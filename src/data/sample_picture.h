/* Narrowing a sample to its picture, so that training sees what prediction does. */
#pragma once

#include "data/sample.h"

/* In the picture's pixels. A centre in the middle of the frame moves to that of the picture. */
Camera camera_inside(const Picture *picture, Camera camera);

/* Looks for bars and transparency in the photograph as decoded for `least_pixels`. If there are
 * any, the sample's size, camera, notes and maps are from then on those of its picture. */
bool sample_narrow(Sample *sample, size_t least_pixels, Arena *arena, Error *error);
