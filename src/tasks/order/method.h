/* How a method plugs into the order task: a row in the table of orderer.c. Also the steps of
 * order_segments, which training shares. */
#pragma once

#include "tasks/order/layers.h"
#include "tasks/order/view.h"

typedef struct {
    const char *name;
    /* Many threads may share `state`, which the arena owns. */
    bool (*load)(Section section, int variant, Arena *arena, const void **state, Error *error);
    PairScores (*score)(const void *state, const View *view, Arena *arena);
    SortEffort effort;
    int variant;         /* for methods that share their functions */
    Perceiver *perceive; /* optional; comes before `score` */
} OrderMethod;

/* Changes when a feature does, so that an older model is refused and not misread. */
enum { ORDER_FEATURES_VERSION = 1 };

/* For each contact, its score in favour of the order that was chosen: negative where the order
 * overrules it. */
float *order_margins(const SegmentGraph *graph, const float *scores, const double *places,
                     Arena *arena);

/* Also gives the place of each segment. */
PairScores orderer_run(const Orderer *orderer, const View *view, Arena *arena,
                       const double **places);
