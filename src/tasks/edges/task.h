/* `strata edges`: where the occlusion boundaries are, and the segments that they enclose. */
#pragma once

#include "tasks/task.h"

extern const Task EDGES_TASK;
