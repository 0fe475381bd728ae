#pragma once

#include "tasks/task.h"

/* Task.frame for `order`: segments outside the picture take the farthest layer. */
void order_frame(const Query *query, const Picture *picture, Arena *arena, Prediction *prediction);
