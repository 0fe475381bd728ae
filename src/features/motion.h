/* Motion between two frames of a video, by block matching on thumbnails. */
#pragma once

#include "image/image.h"

enum {
    THUMB_WIDTH = 128, /* whatever the frames' shape */
    THUMB_HEIGHT = 96,
    THUMB_PIXELS = THUMB_WIDTH * THUMB_HEIGHT,
    BLOCK_WIDTH = 16,
    BLOCK_HEIGHT = 8,
    BLOCK_COLUMNS = THUMB_WIDTH / BLOCK_WIDTH,
    BLOCK_COUNT = BLOCK_COLUMNS * THUMB_HEIGHT / BLOCK_HEIGHT,
    MOTION_REACH = 8, /* the farthest shift that is tried */
    DETAIL_STRIDE = THUMB_WIDTH + 2 * MOTION_REACH,
};

typedef struct {
    uint8_t rgb[3 * THUMB_PIXELS];
    /* Band-passed grey about 128, which exposure hardly changes, within a flat margin. */
    uint8_t detail[DETAIL_STRIDE * (THUMB_HEIGHT + 2 * MOTION_REACH)];
    int contrast[BLOCK_COUNT]; /* what a match against flat grey would cost */
    bool is_textured[BLOCK_COUNT];
    int textured_count;
} Thumbnail;

/* Blocks that touch an `ignored` pixel, of THUMB_PIXELS, do not count as textured. */
void thumbnail_make(Image frame, const bool *ignored, Arena *scratch, Thumbnail *thumbnail);

typedef struct {
    int x, y;
} Shift;

typedef struct {
    Shift shifts[BLOCK_COUNT]; /* to where each block was before */
    Shift usual;               /* of most of the blocks that were found */
    bool is_cut;               /* too little of either frame is in the other */
    float looming;             /* ln of the factor by which things have grown */
} Motion;

void motion_find(const Thumbnail *before, const Thumbnail *now, Motion *motion);

typedef struct {
    int pixel;  /* an index; -1 if outside the frame */
    int colour; /* the difference, summed over the channels */
} Origin;

/* Where a thumbnail's pixel was before. */
Origin motion_origin(const Thumbnail *before, const Thumbnail *now, const Motion *motion, int x,
                     int y);
