/* The paper's Markov random field. Each junction of three takes one of the six orderings of its
 * segments, at the cost of minus the margins that the ordering agrees with, and two junctions pay a
 * high penalty for ordering the same two segments differently. TRW-S minimises the sum. */
#pragma once

#include "regions/graph.h"

enum { ORDERINGS = 6 };

/* Under each ordering, the rank of the segment on each branch's left; 0 is in front. */
extern const int8_t ORDERING_RANKS[ORDERINGS][3];

/* 1 if the ordering puts the branch's left segment in front of its right one, else -1. */
static inline int ordering_sign(int ordering, int branch) {
    return ORDERING_RANKS[ordering][branch] < ORDERING_RANKS[ordering][(branch + 1) % 3] ? 1 : -1;
}

/* Turns a score for a contact's first segment into one for a side's left segment, and back. */
static inline float toward_left(Side side, float score) {
    return side & 1 ? -score : score;
}

typedef struct {
    const Junction *junction;
    float margins[3]; /* for each branch's left segment being in front of its right one */
} Triple;

/* Replaces the score of each contact that ends at one of the junctions. */
void junction_field_solve(const SegmentGraph *graph, const Triple *triples, int count,
                          float *scores, Arena *arena);
