/* What `boosted` and `neural` share, as scores for tasks/order/layers.h. Boosted trees judge each
 * pair from its cues, and the structured stage weighs that against what the rest of the image says
 * of the pair. */
#pragma once

#include "model/linear.h"
#include "model/trees.h"
#include "tasks/order/view.h"

typedef struct {
    const Forest *forest;
    bool structured;
    Linear stages[MASK_KINDS];
} Ranker;

/* `dims` is the length of a row of pair_rows. */
bool ranker_load(Section section, int dims, Arena *arena, Ranker *ranker, Error *error);
/* The evidence is the trees' log odds. The stage's hinge loss flattens all sure scores to one size.
 */
PairScores ranker_scores(const Ranker *ranker, const View *view, Arena *arena);

/* For each contact, half the difference of its two rows' scores. */
float *opposed_scores(const float *row_scores, int contact_count, Arena *arena);

enum { CONTEXT_DIMS = 15 };

/* The structured stage's two rows for each contact, one the negative of the other. `log_odds` are
 * the trees', for each contact's first segment; `unit` is the view's. The graph may be one of
 * contacts alone. */
float *context_rows(const SegmentGraph *graph, const float *log_odds, float unit, Arena *arena);

/* The log odds plus the first row's score less the second's. So weights of zero leave the trees'
 * answer, and the stage departs from it only as far as the data warrant. */
const float *stage_scores(const Linear *stage, const SegmentGraph *graph, const float *log_odds,
                          float unit, Arena *arena);
