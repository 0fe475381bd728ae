/* Scoring a depth map against the `points` of a sample's notes. */
#pragma once

#include "tasks/task.h"

/* Observes those of points_order, points_log10 and points_aligned that the points define. Sky, and
 * all beyond `far`, counts as `far`. */
void score_points(const Notes *notes, Plane guess, float far, Tally *tally, Arena *scratch);
