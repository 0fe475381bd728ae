#include "features/motion.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "image/filter.h"
#include "image/resize.h"

#include <stdlib.h>
#include <string.h>

enum { FLAT = 128, DETAIL_GAIN = 4, BLOCK_PIXELS = BLOCK_WIDTH * BLOCK_HEIGHT };
enum { SHIFTS = 2 * MOTION_REACH + 1 };
/* Costs of a block: the contrast that a sensor's noise does not reach, and the price of a step,
 * which keeps a flat block where it is. */
enum { LEAST_CONTRAST = 4 * BLOCK_PIXELS, STEP_COST = BLOCK_PIXELS / 16 };
/* A block is found if its match costs this share of its contrast or less. A shot goes on while
 * this share of the blocks is found, less a few that chance may take. */
static const float FOUND_COST = 0.55F, FOUND_SHARE = 0.3F, CHANCE_BLOCKS = 2;

static int block_of(int x, int y) {
    return y / BLOCK_HEIGHT * BLOCK_COLUMNS + x / BLOCK_WIDTH;
}

static int detail_index(int x, int y) {
    return (y + MOTION_REACH) * DETAIL_STRIDE + x + MOTION_REACH;
}

void thumbnail_make(Image frame, const bool *ignored, Arena *scratch, Thumbnail *thumbnail) {
    const uint8_t *rgb = image_resize(frame, THUMB_WIDTH, THUMB_HEIGHT, scratch).rgb;
    memset(thumbnail, 0, sizeof *thumbnail);
    memcpy(thumbnail->rgb, rgb, sizeof thumbnail->rgb);
    memset(thumbnail->detail, FLAT, sizeof thumbnail->detail);
    Plane grey = plane_new(scratch, THUMB_WIDTH, THUMB_HEIGHT);
    for (size_t i = 0; i < THUMB_PIXELS; i++)
        grey.values[i] = (float)(rgb[3 * i] + 2 * rgb[3 * i + 1] + rgb[3 * i + 2]) / 4;
    const float *fine = plane_blur(grey, 0.6F, scratch).values;
    const float *coarse = plane_blur(grey, 2, scratch).values;
    bool touched[BLOCK_COUNT] = {0};
    for (int y = 0, i = 0; y < THUMB_HEIGHT; y++)
        for (int x = 0; x < THUMB_WIDTH; x++, i++) {
            int level = (int)CLAMP(FLAT + 0.5F + DETAIL_GAIN * (fine[i] - coarse[i]), 0, UINT8_MAX);
            thumbnail->detail[detail_index(x, y)] = (uint8_t)level;
            thumbnail->contrast[block_of(x, y)] += abs(level - FLAT);
            touched[block_of(x, y)] |= ignored[i];
        }
    for (int block = 0; block < BLOCK_COUNT; block++)
        thumbnail->textured_count += thumbnail->is_textured[block] =
            !touched[block] && thumbnail->contrast[block] >= LEAST_CONTRAST;
}

/* Sums of absolute differences. Both pointers are to the block's corner. */
KERNEL static void cost_shifts(const uint8_t *before, const uint8_t *now,
                               int costs[SHIFTS][SHIFTS]) {
    for (ptrdiff_t down = 0; down < SHIFTS; down++)
        for (ptrdiff_t across = 0; across < SHIFTS; across++) {
            const uint8_t *origin =
                before + (down - MOTION_REACH) * DETAIL_STRIDE + across - MOTION_REACH;
            int cost = 0;
            for (ptrdiff_t y = 0; y < BLOCK_HEIGHT; y++)
#pragma GCC unroll 1 /* unrolled, it is not seen to be one instruction */
                for (ptrdiff_t x = 0; x < BLOCK_WIDTH; x++)
                    cost += abs(origin[y * DETAIL_STRIDE + x] - now[y * DETAIL_STRIDE + x]);
            costs[down][across] = cost;
        }
}

typedef struct {
    int x, y, cost;
    float exact_x; /* NaN at the end of the reach */
} Match;

static Match match_block(const Thumbnail *before, const Thumbnail *now, int block) {
    int corner =
        detail_index(block % BLOCK_COLUMNS * BLOCK_WIDTH, block / BLOCK_COLUMNS * BLOCK_HEIGHT);
    int costs[SHIFTS][SHIFTS], least = INT32_MAX;
    cost_shifts(before->detail + corner, now->detail + corner, costs);
    Match best = {0};
    for (int y = -MOTION_REACH; y <= MOTION_REACH; y++)
        for (int x = -MOTION_REACH; x <= MOTION_REACH; x++) {
            int cost = costs[y + MOTION_REACH][x + MOTION_REACH];
            int priced = cost + STEP_COST * (abs(x) + abs(y));
            if (priced < least)
                least = priced, best = (Match){x, y, cost, NAN};
        }
    if (abs(best.x) < MOTION_REACH) { /* the cost is a V about its minimum */
        const int *at = &costs[best.y + MOTION_REACH][best.x + MOTION_REACH];
        int rise = MAX(at[-1], at[1]) - at[0];
        best.exact_x = (float)best.x + (float)(at[-1] - at[1]) / (float)(2 * MAX(rise, 1));
    }
    return best;
}

static int by_value(const void *a, const void *b) {
    return COMPARE(*(const float *)a, *(const float *)b);
}

/* Theil and Sen's slope of the shifts along rows, as near 0 as its confidence interval allows, so
 * that a few blocks on a moving thing count for little. Columns would not do: the ground stretches
 * twice as fast down the picture as it comes nearer. */
static float looming_of(const float shifts[BLOCK_COUNT]) {
    enum { LEAST_PAIRS = 12 };
    float slopes[BLOCK_COUNT * BLOCK_COLUMNS / 2];
    size_t count = 0;
    for (int left = 0; left < BLOCK_COUNT; left++)
        for (int right = left + 1; right % BLOCK_COLUMNS; right++) {
            slopes[count] = (shifts[left] - shifts[right]) / (float)((right - left) * BLOCK_WIDTH);
            count += !isnan(slopes[count]);
        }
    if (count < LEAST_PAIRS)
        return 0;
    qsort(slopes, count, sizeof *slopes, by_value);
    size_t doubt = (size_t)(1.5 * sqrt((double)count));
    return CLAMP(0, slopes[count / 2 - doubt], slopes[count / 2 + doubt]);
}

void motion_find(const Thumbnail *before, const Thumbnail *now, Motion *motion) {
    float exact_shifts[BLOCK_COUNT], found = 0;
    int votes[SHIFTS][SHIFTS] = {0}, most_votes = 0;
    motion->usual = (Shift){0};
    for (int block = 0; block < BLOCK_COUNT; block++) {
        Match match = match_block(before, now, block);
        bool is_found = now->is_textured[block] &&
                        (float)match.cost <= FOUND_COST * (float)now->contrast[block];
        motion->shifts[block] = (Shift){match.x, match.y};
        if (is_found && ++votes[match.y + MOTION_REACH][match.x + MOTION_REACH] > most_votes)
            most_votes++, motion->usual = motion->shifts[block];
        exact_shifts[block] = is_found ? match.exact_x : NAN;
        found += (float)is_found;
    }
    motion->is_cut = found + CHANCE_BLOCKS <
                     FOUND_SHARE * (float)MAX(before->textured_count, now->textured_count);
    motion->looming = looming_of(exact_shifts);
}

static Origin origin_by(const Thumbnail *before, const Thumbnail *now, Shift shift, int x, int y) {
    int column = x + shift.x, row = y + shift.y;
    if (column < 0 || column >= THUMB_WIDTH || row < 0 || row >= THUMB_HEIGHT)
        return (Origin){-1, 3 * UINT8_MAX};
    Origin origin = {row * THUMB_WIDTH + column, 0};
    for (int channel = 0; channel < 3; channel++)
        origin.colour += abs(before->rgb[3 * origin.pixel + channel] -
                             now->rgb[3 * (y * THUMB_WIDTH + x) + channel]);
    return origin;
}

/* A block that follows a moving thing also holds background, which goes the usual way. */
Origin motion_origin(const Thumbnail *before, const Thumbnail *now, const Motion *motion, int x,
                     int y) {
    const int noise = 6;
    Shift shift = motion->shifts[block_of(x, y)];
    Origin own = origin_by(before, now, shift, x, y);
    if (abs(shift.x - motion->usual.x) <= 1 && abs(shift.y - motion->usual.y) <= 1)
        return own;
    Origin usual = origin_by(before, now, motion->usual, x, y);
    return usual.colour <= own.colour + noise ? usual : own;
}
