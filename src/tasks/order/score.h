/* The task's figures. `accuracy` is the share of truly ordered neighbours whose layers agree; a tie
 * is wrong. With automatic segments it is over their own pairs, against mean depth; `transfer`
 * scores the true pairs by the median layer within each true segment; `covering` judges the
 * segments. `calibration_error` and the two `error_..._third` judge the confidences. */
#pragma once

#include "tasks/task.h"

/* Turns a depth map into layers: each segment's median. */
bool order_conform(const void *predictor, const Sample *sample, const ScoreSettings *settings,
                   Arena *arena, Prediction *prediction, Error *error);
bool order_score(const void *predictor, const Sample *sample, const Prediction *prediction,
                 const ScoreSettings *settings, Tally *tally, Error *error);
void order_figures(const Tally *tally, const ScoreSettings *settings, json_t *figures);
void order_plots(const Tally *tally, Arena *arena, PlotList *plots);
