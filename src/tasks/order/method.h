/* The steps of order_segments, which training shares. */
#pragma once

#include "tasks/order/layers.h"
#include "tasks/order/view.h"

/* The default's name; the others are PAPER_NAMES. */
#define BOOSTED_NAME "boosted"

/* Changes when a feature does, so that an older model is refused and not misread. */
enum { ORDER_FEATURES_VERSION = 1 };

/* For each contact, its score in favour of the order that was chosen: negative where the order
 * overrules it. */
float *order_margins(const SegmentGraph *graph, const float *scores, const double *places,
                     Arena *arena);

/* The score of each contact, and the place of each segment. */
const float *orderer_run(const Orderer *orderer, const View *view, Arena *arena,
                         const double **places);
