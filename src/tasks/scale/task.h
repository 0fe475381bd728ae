/* The task `scale`: a scene's mean depth, and whether it is man-made or natural. */
#pragma once

#include "tasks/task.h"

extern const Task SCALE_TASK;
