/* Which segment is truly in front: as `order` lists, else by mean depth. */
#pragma once

#include "data/sample.h"
#include "regions/graph.h"

/* Two segments are scored as neighbours when they share this many pixel sides. */
enum { LEAST_CONTACT = 10 };

/* A mask, with `order` or depth. */
bool order_has_truth(const Sample *sample);

/* The arena owns the pairs, which hold indices of segments. */
typedef LIST(OrderedPair) PairList;

/* Each segment's mean known depth, or NaN if fewer than `least_pixels` of its pixels have one. */
bool segment_depths(const Sample *sample, const SegmentGraph *graph, double least_pixels,
                    Arena *arena, double **depths, Error *error);

/* The neighbours that differ in depth. */
PairList pairs_by_depth(const SegmentGraph *graph, const double *depths, Arena *arena);

/* The pairs of the sample's `order` that share at least that many pixel sides. */
PairList pairs_by_list(const Sample *sample, const SegmentGraph *graph, int least_contact,
                       Arena *arena);

/* For each contact, how many more of the pairs put its first segment in front than behind. */
float *pair_votes(const SegmentGraph *graph, PairList pairs, Arena *arena);

/* The ordered neighbours of the sample's own mask. */
bool true_pairs(const Sample *sample, const SegmentGraph *graph, Arena *arena, PairList *pairs,
                Error *error);

/* Of a plane of the mask's size, which holds no NaN. */
const double *segment_medians(const SegmentGraph *graph, Plane plane, Arena *arena);

/* Counts the true pairs, and those whose front segment has the lower median of `farness`. That has
 * the photograph's full size, and may hold infinity but no NaN. */
bool order_agreement(const Sample *sample, Plane farness, Arena *arena, size_t *right,
                     size_t *pairs, Error *error);

/* An automatic segment is scored when it has known depth on this share of the image. */
static const double LEAST_SHARE = 0.001;
