/* A plane as a TIFF of floats. It needs no libtiff, which a machine may lack. */
#pragma once

#include "image/image.h"

/* Uncompressed, and marked as a prediction. */
Bytes tiff_from_plane(Plane plane, Arena *arena);
bool tiff_is_prediction(Bytes file);
