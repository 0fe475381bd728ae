/* Which ids a mask holds, and whether it is a mask at all. */
#pragma once

#include "image/id_set.h"
#include "image/image.h"

/* Fails for a mask with anti-aliased edges, with the noise of lossy compression, or with more
 * segments than the limit. Noise on plain black and white is removed instead, in place. */
bool mask_check(LabelMap mask, Arena *arena, IdSet *present, Error *error);
