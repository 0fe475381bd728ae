/* More views of a scarce sample: the same segments in the same order, bent a little. */
#pragma once

#include "base/random.h"
#include "train/order/examples.h"

/* The arena owns the result, whose labels are those of `plain`. */
Example example_warped(const Example *plain, Random *random, Arena *arena);
