/* Precision and recall of boundary lines, and the covering of the true segments.
 *
 * A line's pixel is right, and a true boundary's pixel is found, when the other kind lies within
 * 0.0075 of the image's diagonal. Void and its rim are left out. */
#pragma once

#include "tasks/task.h"

/* As in Task. */
bool edges_score(const void *predictor, const Sample *sample, const Prediction *prediction,
                 const ScoreSettings *settings, Tally *tally, Error *error);
void edges_figures(const Tally *tally, const ScoreSettings *settings, json_t *figures);
void edges_plots(const Tally *tally, Arena *arena, PlotList *plots);
