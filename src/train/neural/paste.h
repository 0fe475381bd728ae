/* Pasting a made-up thing into a view. A sensor's depth edges are blurred and displaced; these are
 * exact, between real textures. */
#pragma once

#include "train/neural/view.h"

/* Covers a part of the view with a shape cut from elsewhere in it, nearer than all that it hides.
 * Does nothing where no depth is known. */
void view_paste(TrainingView *view, Random *random, Arena *arena);
