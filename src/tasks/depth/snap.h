/* Moving the outline of a region onto the photograph's edges. */
#pragma once

#include "image/image.h"

/* `odds` are log odds that change sign at an outline. Returns them at the size of `photo`, which is
 * larger. Where the colours on the two sides differ by more than they vary, the outline moves to
 * their edge, by up to about a cell of `odds`; elsewhere it stays a smooth curve.
 * `gaps` is optional: where it is small the outline is a blend, which texture must not enter. */
Plane snap_outline(Plane odds, const Plane *gaps, Image photo, Arena *arena);
