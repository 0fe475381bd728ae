/* Scoring classes. The tally counts each pair of a true and a guessed name, so it needs no list of
 * classes. See Task. */
#pragma once

#include "tasks/task.h"

bool stage_score(const char *truth, const json_t *answer, Tally *tally, Error *error);
void stage_figures(const Tally *tally, const ScoreSettings *settings, json_t *figures);
void stage_plots(const Tally *tally, Arena *arena, PlotList *plots);
