/* Regions and the arcs between them, described by sums over their pixels. Sums add when regions
 * merge, so merging never returns to the pixels. Positions run from 0 to 1 across and down. */
#pragma once

#include "image/colour.h"
#include "regions/watershed.h"
#include "tasks/edges/contour_maps.h"

typedef enum {
    TILE_AREA,
    TILE_X,
    TILE_Y,
    TILE_LAB, /* three */
    TILE_LIGHTNESS_SQUARED = TILE_LAB + 3,
    TILE_CHROMA_SQUARED,
    TILE_ROUGHNESS, /* the step in lightness to the next pixel */
    TILE_BOUNDARY,
    TILE_EMBEDDING_SQUARED,
    TILE_EMBEDDING,
    TILE_SUMS = TILE_EMBEDDING + EMBEDDING_DIMS,
} TileSum;

typedef struct {
    float sums[TILE_SUMS];
    float left, top, right, bottom;
} Tile;

typedef enum {
    ARC_LENGTH,
    ARC_BOUNDARY,
    ARC_BOUNDARY_SQUARED,
    ARC_NEAR_BOUNDARY,
    ARC_FAINT, /* where the network sees next to nothing */
    ARC_LIGHTNESS_STEP,
    ARC_CHROMA_STEP,
    ARC_UPRIGHT,
    ARC_X,
    ARC_Y,
    ARC_XX,
    ARC_XY,
    ARC_YY,
    ARC_SUMS,
} ArcSum;

typedef struct {
    IdPair tiles;
    float sums[ARC_SUMS];
    float weakest, strongest;
} Arc;

/* Further sums that a method keeps: `count` for each tile, or for each arc. */
typedef struct {
    size_t count;
    const float *sums;
} Traits;

static inline const float *traits_of(Traits traits, size_t index) {
    return traits.sums + index * traits.count;
}

typedef struct {
    int tile_count, arc_count;
    const Tile *tiles;
    const Arc *arcs;
    Traits tile_traits, arc_traits;
} Mosaic;

/* Arcs are numbered as the borders of `outlines`. The arena owns the results, here and below. */
Mosaic mosaic_new(Regions regions, const Outlines *outlines, const Contours *contours,
                  ColourPlanes lab, Arena *arena);

/* The mosaic of `count` groups of tiles. Sets each arc's place in it, or -1 within a group. */
Mosaic mosaic_grouped(Mosaic mosaic, const int32_t *groups, int count, int32_t *arc_places,
                      Arena *arena);

/* An arc's tiles, the smaller first. */
IdPair arc_sides(Mosaic mosaic, int arc);

/* With a value for each arc. */
Adjacency mosaic_adjacency(Mosaic mosaic, const float *values, Arena *arena);
