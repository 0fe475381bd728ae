/* The table of tasks, apart from task.c, which they all call. */
#include "tasks/task.h"

#include "tasks/depth/method.h"
#include "tasks/edges/task.h"
#include "tasks/order/task.h"
#include "tasks/scale/task.h"
#include "tasks/stage/task.h"

#include <string.h>

const Task *const TASKS[] = {
    &ORDER_TASK, &EDGES_TASK, &DEPTH_TASK, &SCALE_TASK, &STAGE_TASK, NULL,
};

const Task *task_named(const char *name) {
    const Task *const *task = TASKS;
    while (*task && strcmp((*task)->name, name) != 0)
        task++;
    return *task;
}
