/* Opening a user's model, or a shipped one. */
#pragma once

#include "api/handles.h"

/* The task's part, which may be ALL_TASKS, of the model that `name` stands for: a file, "light", or
 * if it is NULL the shipped default. The arena owns it. */
const strata_model *client_open(const char *name, const Task *task, Arena *arena, Error *error);

/* A word that could also be a name, as "light" or "depth", means a file wherever there is one. */
bool names_file(const char *word);

/* Ends a sentence that has "as" before it. */
#define NO_NEURAL_MODEL                                                                            \
    "this build has no neural model. To mend that, build Strata again where it can download the "  \
    "pretrained encoder, or configure it --with-encoder=FOLDER (see installing.md)"

/* The shipped neural model's path, or NULL if this build has none. */
const char *shipped_neural_path(Arena *arena);

/* The shipped depth model's predictor if it is neural, else NULL: the light models' sense of scale
 * is too poor to judge anyone's unit by. */
const void *shipped_depth_reference(Arena *arena);
