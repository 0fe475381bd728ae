#pragma once

#include "base/arena.h"

/* Of one value or more, none NaN; of an even count, the mean of the middle two. It may reorder the
 * values, and leaves nothing in `scratch`. */
double median_of(float *values, size_t count, Arena *scratch);
