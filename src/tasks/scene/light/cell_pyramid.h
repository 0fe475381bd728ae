/* Gradients and colour of a whole photograph, pooled in cells at three scales, and two things made
 * from them: overlapping patches for a Fisher vector, and a coarse layout.
 *
 * The photograph is resampled to a square, less a thin margin where scans have a frame. Patches of
 * the right half are described as in a mirror, so a photograph and its mirror image have the same
 * patches, and an edge is known to lean toward the middle or away from it. */
#pragma once

#include "base/numeric.h"
#include "image/image.h"

enum {
    PYRAMID_SIDE = 224, /* in pixels, less the margin */
    PYRAMID_CELL = 4,
    PYRAMID_LEVELS = 3,
    PYRAMID_DIRECTIONS = 8,
    PATCH_VALUES = 144,
    LAYOUT_GRID = 4,
    LAYOUT_CELL_DIMS = PYRAMID_LEVELS * (PYRAMID_DIRECTIONS + 1) + 3,
    LAYOUT_DIMS = LAYOUT_GRID * LAYOUT_GRID / 2 * LAYOUT_CELL_DIMS,
};

typedef struct {
    float root[PYRAMID_DIRECTIONS]; /* of the gradient's mean part in each direction */
    float energy;                   /* the sum of their squares */
    float colour[3];
} Cell;

typedef struct {
    Plane grey; /* with the margin */
    int side[PYRAMID_LEVELS];
    const Cell *cells[PYRAMID_LEVELS];
} CellPyramid;

CellPyramid cell_pyramid(Image photo, Arena *arena);

/* A patch of 4 x 4 cells. Every photograph has the same sites. */
typedef struct {
    uint8_t level, row, column;
    bool mirrored; /* `column` then counts from the right */
    float x, y;    /* of its centre: from the nearer side and from the top, in image sizes */
    float weight;  /* the coarser levels have fewer patches, which count for more */
} PatchSite;

const PatchSite *patch_sites(Arena *arena, size_t *count);

/* PATCH_VALUES values for each site: RootSIFT, the colours of four quarters, contrast and level. */
void patch_describe(const CellPyramid *pyramid, const PatchSite *sites, size_t count,
                    float *descriptors);

/* The share of one of `cells` cells in one of `points` points of a grid, along an axis. */
static inline float grid_weight(int cell, int cells, int point, int points) {
    return MAX(1 - fabsf(((float)cell + 0.5f) * (float)points / (float)cells - 0.5f - (float)point),
               0.f);
}

/* Directions, contrast and colour, averaged about the points of a grid, in two parts of LAYOUT_DIMS
 * values: a mirror leaves `even` as it is, and negates `odd`. */
void layout_describe(const CellPyramid *pyramid, float *even, float *odd);
