/* No method sees black bars or hidden colours. It is asked about the picture alone, and its answer
 * is put back in the frame. Outside the picture depth and sigma are infinite, and the segments
 * that a task finds have one id more. */
#pragma once

#include "tasks/task.h"

/* `predict` is the task's own, or its baseline. */
bool predict_framed(const Task *task, Answerer *predict, const void *predictor, const Query *query,
                    Arena *arena, Prediction *prediction, Error *error);
