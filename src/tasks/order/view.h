/* A photograph and its mask, made ready for the features of any method. */
#pragma once

#include "features/boundary.h"
#include "tasks/order/orderer.h"

/* For each contact, the cues of its first segment, of its second, and those that they share. */
typedef struct {
    int side_cues, shared_cues;
    const float *values;
} CueTable;

typedef struct {
    SegmentGraph graph; /* with narrow gaps closed */
    MaskKind kind;
    float unit;       /* graph_unit */
    ColourPlanes lab; /* of at most ORDER_WORKING_PIXELS */
    /* What a method's network sees, if it has one: */
    CueTable perceived;
    const float *depths; /* as in Ordering */
} View;

/* Fills in what the network sees. */
typedef void Perceiver(const void *state, const Query *query, View *view, Arena *arena);

/* The graph that truth and scores refer to: a band of void is closed, and other gaps stay. */
SegmentGraph mask_graph(LabelMap mask, int32_t void_id, Arena *arena);

/* The arena owns it. */
View *view_new(Image photo, Mask mask, Arena *arena);

/* Of each contact, in an arena. Both are positive where its first segment is in front. */
typedef struct {
    const float *scores;   /* as layers.h takes them */
    const float *evidence; /* what the confidence is calibrated on */
} PairScores;
