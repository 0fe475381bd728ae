/* A photograph as the joint method sees it: at a working size, with its boundaries, its segments
 * and their order. The arena owns all of it. */
#pragma once

#include "data/sample.h"
#include "tasks/edges/detector.h"
#include "tasks/order/orderer.h"

/* Trees answer at one point in each square cell of this many pixels. */
enum { CELL = 8, MOST_CELLS = EDGE_WORKING_PIXELS / (CELL * CELL) };

enum { LEVEL_FINE, LEVEL_COARSE, SEGMENT_LEVELS };

/* Without a detector superpixels stand in. Without an orderer the relief is flat. */
typedef struct {
    const EdgeDetector *detector;
    const Orderer *orderer;
} Segmenter;

typedef struct {
    Image photo;   /* whole cells, and nearly the photograph's shape unless that is extreme */
    Camera camera; /* in its pixels */
    Plane belief;  /* as edge_belief gives it */
    LabelMap segments[SEGMENT_LEVELS];
    int segment_counts[SEGMENT_LEVELS];
    /* For each coarse segment: about 1 more than that of a neighbour that is surely in front. */
    const float *relief;
    const float *figure; /* for each fine segment; see figure.h */
} DepthView;

/* `camera` has a focal length, and is for the `full` size. */
DepthView depth_view_new(Segmenter segmenter, Image photo, Size full, Camera camera, Arena *arena);

static inline Size view_grid(const DepthView *view) {
    return (Size){view->photo.width / CELL, view->photo.height / CELL};
}

/* The offset, among the view's pixels, of a cell's point. */
static inline size_t cell_point(Size grid, int column, int row) {
    return (size_t)(row * CELL + CELL / 2) * grid.width * CELL + column * CELL + CELL / 2;
}
