/* Reading pictures from a pipe, each as soon as its last byte has come. */
#pragma once

#include "base/buffer.h"

#include <stdatomic.h>

typedef struct {
    int descriptor;
    Buffer waiting; /* read, and not yet given out; set its arena */
    bool has_begun, has_ended;
    atomic_bool is_abandoned; /* another thread may set it, to end a wait as the input's end does */
} PicturePipe;

/* Copies the next picture's file into `arena`; its size is 0 at the end. One that is cut short is
 * given as it is, for its decoder to refuse. One thread at a time. */
bool pipe_next_picture(PicturePipe *pipe, Arena *arena, Bytes *picture, Error *error);
