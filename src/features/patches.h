/* The patch features of Saxena, Chung and Ng (2005).
 *
 * The photograph is resampled to PATCH_ROWS rows of square patches. A patch at the next scale is
 * the 3x3 block around it. A patch's absolute features are the logarithms of the filter bank's
 * energies in itself and its four neighbours at each scale, and in four pieces of its column: 19
 * blocks of 34. Past the frame the nearest patch stands in. The arena owns the results. */
#pragma once

#include "features/filter_bank.h"

enum {
    PATCH_ROWS = 30,
    PATCH_SIDE = 16, /* in pixels of the resampled photograph */
    PATCH_SCALES = 3,
    PATCH_COLUMN_PIECES = 4,
};

/* Which of the absolute features to use. */
typedef struct {
    int scales, powers;
    bool neighbours, column;
} PatchLayout;

typedef struct {
    int columns;
    /* FILTER_ENERGIES values for each patch of each scale, then for each piece of each column.
     * Training keeps them for every image, so they are rounded to bytes. */
    const uint8_t *logs;
} Patches;

/* The photograph at the size that the filter bank is to see. */
Image patch_image(Image photo, Arena *arena);

/* `cells` is the filter bank's result on patch_image, with any size of cell. */
Patches patches_from_cells(FilterCells cells, Arena *arena);
size_t patches_bytes(Patches patches);

/* What stands for an energy among the features; never negative. */
void patch_logarithms(float *energies, size_t count);

/* The FILTER_ENERGIES features of one patch of the first scale. */
void patch_own_features(Patches patches, size_t patch, float *features);

int patch_dims(PatchLayout layout);
void patch_features(Patches patches, PatchLayout layout, int x, int y, float *features);

/* For each feature, which one takes its place when the photograph is mirrored. */
void patch_mirror(PatchLayout layout, int *mirror);
/* The same for one block of `count` energies that starts at `from` and becomes the one at `to`. */
void patch_mirror_block(int from, int to, int count, int *mirror);

/* For the relative features: FILTER_HISTOGRAMS values for each patch of each scale. `cells` has
 * histograms, and cells of PATCH_SIDE. */
const float *patch_histograms(FilterCells cells, Arena *arena);

/* The absolute differences of the histograms of two patches, given by their places in that array.
 */
void patch_contrast(const float *histograms, size_t first, size_t second, float *contrast);

/* Fills the later scales of an array whose first scale is set, with `channels` values a patch. */
void patch_fill_scales(float *values, int columns, int channels);
