/* A threaded loop whose body may allocate and fail. */
#pragma once

#include "base/arena.h"

/* `scratch` is the thread's own, and is reset after each call. */
typedef bool ParallelBody(void *context, size_t index, Arena *scratch, Error *error);

/* Calls `body` for each index, in any order. On failure it reports the lowest index that failed,
 * so the message does not depend on the threads. With one index, loops nested in the body get the
 * threads instead. */
bool parallel_for(size_t count, ParallelBody *body, void *context, Error *error);
