/* A .npy of one mask, or of a stack of them along its first or its last axis. */
#pragma once

#include "data/npy.h"
#include "data/sample.h"

typedef struct {
    Array array; /* with two axes, or three */
    size_t count;
    bool interleaved;
    int width, height, orientation;
} MaskArray;

/* The open sample's size tells which axes are the picture's. */
bool mask_array_open(Bytes file, const Sample *sample, Arena *arena, MaskArray *stack,
                     Error *error);

/* Upright. */
bool mask_array_layer(const MaskArray *stack, size_t layer, Arena *arena, LabelMap *mask,
                      Error *error);
