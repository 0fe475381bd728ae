/* Occlusion boundaries run on and close up. Each function revises a value for every boundary of a
 * graph without void, after Jia, Gallagher, Chang and Chen (2012), section 5. */
#pragma once

#include "regions/graph.h"

/* An MRF in which two boundaries that meet pay for differing, the more the straighter they join.
 * The new log odds are the differences of the min-marginals that TRW-S finds. */
void enforce_continuity(const SegmentGraph *graph, float *log_odds, Arena *scratch);

/* Takes boundaries by falling belief until they close a loop, with the frame as one junction. The
 * boundaries of a large loop move to its mean belief, and those that hang inside it are lowered. */
void enforce_loops(const SegmentGraph *graph, float *beliefs, Arena *scratch);

/* Raises the beliefs along long chains of boundaries that keep their direction. */
void enforce_long_edges(const SegmentGraph *graph, float *beliefs, Arena *scratch);
