/* Scoring depth maps: against a true map under a protocol, and against whatever else is known of a
 * photograph: its sky, and without a map its points, its mean depth and the order of its segments.
 * These are the members of Task. */
#pragma once

#include "tasks/task.h"

bool depth_has_truth(const void *predictor, const Sample *sample, const ScoreSettings *settings);
bool depth_score(const void *predictor, const Sample *sample, const Prediction *prediction,
                 const ScoreSettings *settings, Tally *tally, Error *error);
void depth_figures(const Tally *tally, const ScoreSettings *settings, json_t *figures);
void depth_plots(const Tally *tally, Arena *arena, PlotList *plots);
