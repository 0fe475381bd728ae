/* Opening a user's model, or a shipped one. */
#pragma once

#include "api/handles.h"

/* The model at `path`, or if that is NULL the one shipped for a task. The arena owns it. */
const strata_model *client_open(const char *path, const Task *shipped, Arena *arena, Error *error);

/* The shipped depth model's predictor if it is neural, else NULL: the light models' sense of scale
 * is too poor to judge anyone's unit by. */
const void *shipped_depth_reference(Arena *arena);
