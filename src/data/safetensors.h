/* Hugging Face's safetensors: the length of a JSON header, the header, and the tensors' bytes. */
#pragma once

#include "data/json.h"
#include "data/npy.h"

typedef struct {
    const json_t *header;
    Bytes data;
} Safetensors;

/* Checks that every tensor lies within the file, into which the result points. */
bool safetensors_open(Bytes file, Arena *arena, Safetensors *tensors, Error *error);

/* Reads a tensor of finite 32-bit floats, 16-bit floats or bfloat16s that has `wanted`'s shape. */
bool safetensors_read(Safetensors tensors, const char *name, Array wanted, float *values,
                      Error *error);
