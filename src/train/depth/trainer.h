/* How a method plugs into the depth trainer: a DepthLearner, and a row in the table of depth.c. */
#pragma once

#include "train/trainer.h"

/* The options of `strata-train depth`; their table is in depth.c. */
typedef struct {
    int scales, powers;
    bool no_neighbours, no_column;
    bool no_smoothness;
    bool no_connection, no_coplanarity, no_collinearity;
    int steps;
    const char *edges;
    bool no_order;
} DepthSettings;

/* What the trainer has learned, and saved in the model, before a method starts. */
typedef struct {
    const DepthSettings *settings;
    double field_of_view; /* for camera_resolve */
    size_t with_depth;    /* training samples with a depth map, on all ranks */
} DepthBasis;

/* As Method.train. */
typedef bool DepthLearner(Job *job, const DepthBasis *basis, Section model, Error *error);

extern const Trainer DEPTH_TRAINER;
