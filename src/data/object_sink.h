/* Where the readers of objects' masks send each one. */
#pragma once

#include "data/sample.h"

typedef struct {
    const Sample *sample; /* open */
    /* `inside` is upright, at the photograph's size, and 0 outside. Neither argument lasts. */
    bool (*take)(void *context, BytePlane inside, const char *name, Error *error);
    void *context;
} ObjectSink;
