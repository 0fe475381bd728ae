/* The `order` task. */
#pragma once

#include "tasks/edges/detector.h"
#include "tasks/order/orderer.h"
#include "tasks/task.h"

extern const Task ORDER_TASK;

/* The segments that the task orders when it is given none, at the query's full size. The model's
 * `detail` adds to the query's. */
Mask automatic_mask(const EdgeDetector *detector, double detail, const Query *query, Arena *arena);

/* A copy with SharedWork, so that the detector and the orderer take one pass between them. */
const Query *query_sharing(const Query *query, Arena *arena);
