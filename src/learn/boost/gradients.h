/* The losses' derivatives, and their rounding to the integers that histograms add.
 *
 * A row is drawn with a chance that grows with its gradient and its curvature, and is weighted by
 * the inverse of that chance (after Ibragimov and Gusev, 2019), so rows that are already well
 * fitted cost little. Rounding is dithered, which keeps the sums unbiased (Shi et al., 2022).
 *
 * The step grows with the data, so that the magnitudes of all ranks' rows add up to 2^30 steps at
 * most, on average. Chance moves that sum by a few percent, so 32 bits hold it for any number of
 * rows. */
#pragma once

#include "learn/boost/binned.h"

/* Few enough for a 16-bit index, and a multiple of TREE_ROW_STEP. */
enum { TILE_MOST_ROWS = 16384 };

typedef struct {
    uint16_t row; /* within the tile */
    int16_t gradient;
    uint16_t curvature;
} DrawnRow;

/* A run of rows of one fold: a thread's piece of work. */
typedef struct {
    size_t first, count;
    float *scores;
    uint8_t *codes;
    DrawnRow *drawn; /* NULL if the rows are held out */
    size_t drawn_count;
} Tile;

/* What a row contributes, times its weight. */
enum { TERM_GRADIENT, TERM_STEEPNESS, TERM_CURVATURE, TERM_LOSS, TERM_WEIGHT, TERMS };

/* Each term is cut to +-reach and counted in steps of reach / 2^TERM_BITS. */
enum { TERM_BITS = 38 };
typedef struct {
    int64_t sums[TERMS];
    int32_t largest[TERMS]; /* the bits of the greatest magnitude, which order as integers */
} TileTerms;

TileTerms gradients_survey(const BinnedRows *binned, const Tile *tile,
                           const BoostSettings *settings, const float reach[TERMS]);

typedef struct {
    /* A row's chance is sure + |gradient| * by_gradient + curvature * by_curvature, up to 1. */
    float sure, by_gradient, by_curvature;
    float gradient_step, curvature_step; /* what an integer 1 stands for */
    uint32_t seed;
} Draw;

/* From the fitted rows' mean and greatest terms. `rows` counts them. */
Draw gradients_plan(const double sums[TERMS], const float largest[TERMS], double rows, double share,
                    uint32_t seed);

/* Fills the tile's drawn rows. */
void gradients_draw(const BinnedRows *binned, Tile *tile, const BoostSettings *settings, Draw draw);
