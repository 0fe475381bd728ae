/* From scores of pairs to an order without cycles, and to layers.
 *
 * A contact's score is positive when its first segment seems to be in front, and its size is the
 * belief. The best order has the largest sum of the scores that it agrees with. Finding it is
 * NP-hard, so it is approximated: the weakest relation of each cycle is dropped, as in the paper,
 * and then single segments may move to their best place among their neighbours. */
#pragma once

#include "regions/graph.h"

/* Workspace for one graph, which it holds on to; the arena owns it. */
typedef struct Sorter Sorter;
Sorter *sorter_new(const SegmentGraph *graph, Arena *arena);

typedef enum { SORT_DROP_WEAKEST, SORT_POLISH } SortEffort;

/* A place for each segment, lower when nearer, and different for any two that touch. It allocates
 * nothing, and the result lasts until the next call. */
const double *sorter_run(Sorter *sorter, const float *scores, SortEffort effort);

static inline bool first_in_front(const Contact *contact, const double *places) {
    return places[contact->first] < places[contact->second];
}

/* The nearness x of each segment that about minimises
 *     sum_contacts weight (x[first] - x[second] - score)^2 + pull * sum_segments x^2.
 * NULL stands for weights of 1. */
float *fit_nearness(const SegmentGraph *graph, const float *scores, const float *weights,
                    float pull, Arena *arena);

/* As many layers as the longest path has segments. One that is off that path goes as near to where
 * its depth ranks it as its relations allow. Without `depths`, the fitted nearness does. */
int *assign_layers(const SegmentGraph *graph, const double *places, const float *scores,
                   const float *depths, Arena *arena, int *layer_count);
