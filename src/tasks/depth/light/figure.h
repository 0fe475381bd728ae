/* Figure and ground for a whole photograph. Its subject is seldom cut by the frame, differs in
 * colour from what is, and is more often warm than cool. */
#pragma once

#include "tasks/depth/light/view.h"

/* For each fine segment, how much it looks like the subject: about 2 more for a sure one than for
 * the background. Reads the view's photograph and segments. The arena owns the result. */
const float *figure_scores(const DepthView *view, Arena *arena);
