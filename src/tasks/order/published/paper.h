/* The six methods of Jia, Gallagher, Chang and Chen (2012), as scores for tasks/order/layers.h.
 *
 * `bf` and `pbf` classify boundaries; `ja` and `pjf` find the front segment of each junction; `com`
 * ranks each junction's three segments, and `global` makes those rankings agree. Where no junction
 * of three speaks for a pair, `com` and `global` ask the boundary classifier, and `ja` and `pjf`
 * lean toward the smaller segment. */
#pragma once

#include "model/linear.h"
#include "tasks/order/view.h"

typedef enum { PAPER_BF, PAPER_JA, PAPER_PBF, PAPER_PJF, PAPER_COM, PAPER_GLOBAL } PaperMethod;

typedef struct {
    PaperMethod method;
    /* Beyond the paper: the classifier of `pbf`, `com` and `global` also sees the pair cues, and
     * has a say at every junction. */
    bool extended;
} PaperSetup;

/* 0 when the method has no such rows. */
int paper_boundary_dims(PaperSetup setup);
int paper_branch_dims(PaperSetup setup);

/* The arena owns them. */
typedef struct {
    float *boundaries; /* a row for each: its features less those of its reverse */
    int triple_count;
    const int *triples; /* the junctions of three */
    float *branches;    /* three rows for each of those */
} PaperRows;

PaperRows paper_rows(PaperSetup setup, const View *view, Arena *arena);

/* As in OrderMethod. The variant is a PaperMethod. */
bool paper_load(Section section, int variant, Arena *arena, const void **state, Error *error);
PairScores paper_scores(const void *state, const View *view, Arena *arena);
