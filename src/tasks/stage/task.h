/* The task `stage`: a scene's coarse geometry, or any other class that the samples name. */
#pragma once

#include "tasks/task.h"

extern const Task STAGE_TASK;
