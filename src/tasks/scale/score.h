/* Scoring mean depths, their sigmas and the kind. See Task. */
#pragma once

#include "tasks/task.h"

bool scale_score(const void *predictor, const Sample *sample, const Prediction *prediction,
                 const ScoreSettings *settings, Tally *tally, Error *error);
void scale_figures(const Tally *tally, const ScoreSettings *settings, json_t *figures);
void scale_plots(const Tally *tally, Arena *arena, PlotList *plots);
