/* `strata depth -`: the pictures on standard input, as the frames of one video. */
#pragma once

#include "cli/client.h"

/* A frame's sample has a key such as frame-000001. Its steps are called with one result. */
typedef struct {
    ClientBody *predict; /* of several frames at once; the result is then steadied */
    ClientBody *encode;  /* likewise */
    ClientBody *write;   /* in the frames' order */
    void *context;
} FrameSteps;

/* Holds one frame a thread. It stops at the first frame that fails, having written all before it.
 */
bool frames_run(const FrameSteps *steps, Arena *arena, Error *error);
