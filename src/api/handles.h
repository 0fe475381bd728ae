/* What is behind the handles of strata.h. Scoring and `strata info` look inside. */
#pragma once

#include "api/strata.h"
#include "tasks/order/objects.h"
#include "tasks/task.h"

struct strata_model {
    Arena arena;
    Section file;
    const Task *task;
    const void *predictor;
};

struct strata_masks {
    Arena arena;
    Objects objects;
};

struct strata_result {
    Arena arena;
    int tokens;
    const Task *task; /* NULL until a prediction succeeds */
    Query query;
    Prediction prediction;
    Bytes *files; /* for each output of the task; `data` is NULL until it is encoded */
};

/* Runs `work` under a guard and in the C locale, and hands its error to the caller. */
bool api_call(bool (*work)(void *context, Error *error), void *context, strata_error *error);

/* Checks the caller's image and options, and copies them into the arena. */
bool api_query(const Task *task, const strata_image *image, const strata_options *options,
               Arena *arena, Query *query, Error *error);

/* Makes the masks the query's segments. */
bool api_take_masks(const strata_masks *masks, const strata_options *options, Arena *arena,
                    Query *query, Error *error);

bool api_check_size(int width, int height, Error *error);
