/* What is behind the handles of strata.h. Scoring and `strata info` look inside. */
#pragma once

#include "api/strata.h"
#include "tasks/order/objects.h"
#include "tasks/several.h"

struct strata_model {
    Arena arena;
    LoadedTasks tasks; /* at least one; the light models' come from a file each */
};

struct strata_masks {
    Arena arena;
    Objects objects;
};

typedef struct {
    const Task *task;
    Query query;
    Prediction prediction;
    Bytes *files; /* for each output of the task; `data` is NULL until it is encoded */
} Answer;

struct strata_result {
    Arena arena, shared; /* the second is for SharedWork */
    int tokens;
    DisparityRange range;
    TaskSet tasks;   /* to run; 0 for all that a model has */
    Answer *answers; /* in the order of TASKS; none until a prediction succeeds */
    size_t count;
};

typedef struct {
    const char *path;
    Bytes bytes;
    /* The task to load, or "all", which NULL also means. With no path or bytes it is the shipped
     * model's, from `folder` or else from where they are installed. */
    const char *task, *folder;
    bool is_light;
} ModelSource;

strata_model *api_model(ModelSource source, strata_error *error);

/* Whether any shipped model is there. */
bool api_holds_models(const char *folder, Arena *arena);
/* The shipped neural model, in a `folder` as in ModelSource. NULL if the build could not make it.
 */
const char *api_neural_path(const char *folder, Arena *arena);

/* Runs `work` under a guard and in the C locale, and hands its error to the caller. */
bool api_call(bool (*work)(void *context, Error *error), void *context, strata_error *error);

/* Checks the caller's image and options, and copies them into the arena. */
bool api_query(bool takes_segments, const strata_image *image, const strata_options *options,
               Arena *arena, Query *query, Error *error);

/* Makes the masks the query's segments. */
bool api_take_masks(const strata_masks *masks, const strata_options *options, Arena *arena,
                    Query *query, Error *error);

bool api_check_size(int width, int height, Error *error);
