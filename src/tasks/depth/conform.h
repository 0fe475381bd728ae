/* Anyone's depth map, made fit to score: checked, at the photograph's size, and aligned. */
#pragma once

#include "tasks/task.h"

/* Task.conform. */
bool depth_conform(const void *predictor, const Sample *sample, const ScoreSettings *settings,
                   Arena *arena, Prediction *prediction, Error *error);

/* Checks that a map of relative depths holds numbers, and brings it to the photograph's size. */
bool relative_map_conform(const Sample *sample, Arena *arena, Prediction *prediction, Error *error);
