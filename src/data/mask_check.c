#include "data/mask_check.h"

#include "base/input_limits.h"
#include "base/numeric.h"
#include "base/simd.h"

/* Pixels of one kind, and the values that they have. */
typedef struct {
    IdSet ids;
    size_t pixels, values;
} PixelCount;

typedef struct {
    PixelCount runs;   /* pixels that start a row, or differ from that on their left */
    PixelCount blends; /* lone pixels whose value lies between those on their left and right */
    PixelCount specks; /* pixels unlike all eight neighbours */
    size_t changes;
} MaskCounts;

enum { FEW_VALUES = 6, MANY_VALUES = 64, WHITE = 255, GREY_STEP = 0x010101 };

static void count_pixel(PixelCount *count, int32_t id) {
    count->pixels++;
    count->values += id_set_add(count->ids, id);
}

/* Of the 3x3 pixels around one that is not on the border, those with its value; itself too. */
static int count_alike(const int32_t *pixel, ptrdiff_t width) {
    int alike = 0;
    for (ptrdiff_t y = -1; y <= 1; y++)
        for (ptrdiff_t x = -1; x <= 1; x++)
            alike += pixel[y * width + x] == *pixel;
    return alike;
}

static bool lies_between(int32_t left, int32_t middle, int32_t right, bool coloured) {
    if (!coloured)
        return COMPARE(left, middle) * COMPARE(middle, right) > 0;
    for (int32_t channel = 0xff0000; channel; channel >>= 8)
        if (COMPARE(left & channel, middle & channel) * COMPARE(middle & channel, right & channel) <
            0)
            return false;
    return middle != right;
}

KERNEL static int32_t largest_id(LabelMap mask) {
    int32_t largest = 0;
    for (size_t i = 0; i < PIXELS(mask); i++)
        largest = MAX(largest, mask.ids[i]);
    return largest;
}

/* Lists the columns whose id differs from that on their left, and returns how many. */
KERNEL static int find_changes(const int32_t *restrict row, int width, int *restrict columns) {
    int count = 0;
    for (int start = 1; start < width; start += LANES) {
        int differs = start + LANES > width;
        if (!differs)
#pragma omp simd reduction(| : differs)
            for (int lane = 0; lane < LANES; lane++)
                differs |= row[start + lane] ^ row[start + lane - 1];
        for (int x = start; differs && x < MIN(start + LANES, width); x++) {
            columns[count] = x;
            count += row[x] != row[x - 1];
        }
    }
    return count;
}

static void count_row(MaskCounts *counts, LabelMap mask, int y, int *columns) {
    const int32_t *row = mask.ids + (size_t)y * mask.width;
    bool coloured = counts->runs.ids.size > 1 << 16, inner = y > 0 && y + 1 < mask.height;
    int count = find_changes(row, mask.width, columns);
    counts->changes += count;
    count_pixel(&counts->runs, row[0]);
    for (int i = 0; i < count; i++) {
        int x = columns[i];
        count_pixel(&counts->runs, row[x]);
        if (x + 1 == mask.width || row[x] == row[x + 1])
            continue;
        if (lies_between(row[x - 1], row[x], row[x + 1], coloured))
            count_pixel(&counts->blends, row[x]);
        if (inner && count_alike(row + x, mask.width) == 1)
            count_pixel(&counts->specks, row[x]);
    }
}

static MaskCounts count_mask(LabelMap mask, Arena *arena) {
    size_t size = (size_t)largest_id(mask) + 1;
    MaskCounts counts = {.runs.ids = id_set_new(size, arena),
                         .blends.ids = id_set_new(size, arena),
                         .specks.ids = id_set_new(size, arena)};
    int *columns = NEW(arena, int, mask.width);
    for (int y = 0; y < mask.height; y++)
        count_row(&counts, mask, y, columns);
    return counts;
}

/* Smoothing puts a blend at 0.35 to 0.6 of the changes along a row. Hand-drawn masks with slivers
 * between their polygons reach 0.25, but only in a few values. */
static bool is_smoothed(const MaskCounts *counts) {
    double least_share = counts->blends.values >= MANY_VALUES ? 0.15 : 0.3;
    return counts->blends.values >= FEW_VALUES &&
           (double)counts->blends.pixels > least_share * (double)counts->changes;
}

/* JPEG leaves a speck at 0.25 to 0.6 of the changes around a curve. Hand-drawn masks reach 0.1. A
 * few specks are far objects, however few the changes are, as under a level horizon. */
static bool is_speckled(const MaskCounts *counts) {
    enum { FEW_SPECKS = 32 };
    return counts->specks.values >= FEW_VALUES && counts->specks.pixels >= FEW_SPECKS &&
           (double)counts->specks.pixels > 0.2 * (double)counts->changes;
}

/* Whether the mask is grey, and all but its commonest dark and light levels is ringing: on both
 * sides, seldom near the middle, and seldom an area. `step` is the id of the darkest grey. */
static bool is_black_and_white(LabelMap mask, int32_t step) {
    enum { LEVEL_ERROR = 4, MOST_RINGING = 96, SELDOM = 20 };
    size_t pixels[WHITE + 1] = {0}, areas[WHITE + 1] = {0};
    for (int y = 1; y + 1 < mask.height; y++)
        for (int x = 1; x + 1 < mask.width; x++) {
            const int32_t *pixel = mask.ids + (size_t)y * mask.width + x;
            if (*pixel % step)
                return false;
            pixels[*pixel / step]++;
            areas[*pixel / step] += count_alike(pixel, mask.width) == 9;
        }
    int black = 0, white = WHITE;
    for (int off = 1; off <= LEVEL_ERROR; off++) {
        black = pixels[off] > pixels[black] ? off : black;
        white = pixels[WHITE - off] > pixels[white] ? WHITE - off : white;
    }
    pixels[black] = pixels[white] = areas[black] = areas[white] = 0;
    size_t dark = 0, light = 0, doubtful = 0;
    for (int grey = 0; grey <= WHITE; grey++) {
        *(grey > WHITE / 2 ? &light : &dark) += pixels[grey];
        doubtful += MIN(grey, WHITE - grey) > MOST_RINGING ? pixels[grey] : areas[grey];
    }
    return dark && light && doubtful * SELDOM < dark + light;
}

static bool remove_ringing(LabelMap mask, const MaskCounts *counts) {
    int32_t step = counts->runs.ids.size > WHITE + 1 ? GREY_STEP : 1, white = WHITE * step;
    bool noisy = 20 * (counts->specks.pixels + counts->blends.pixels) > counts->changes;
    if (!noisy || !is_black_and_white(mask, step))
        return false;
    for (size_t i = 0; i < PIXELS(mask); i++)
        mask.ids[i] = mask.ids[i] > white / 2 ? white : 0;
    return true;
}

bool mask_check(LabelMap mask, Arena *arena, IdSet *present, Error *error) {
    enum { LEAST_PIXELS_A_CHANGE = 3 };
    MaskCounts counts = count_mask(mask, arena);
    if (remove_ringing(mask, &counts))
        counts = count_mask(mask, arena);
    /* Segments of a pixel or two are all blends and specks. */
    bool coarse = counts.changes * LEAST_PIXELS_A_CHANGE < PIXELS(mask);
    if (coarse && is_smoothed(&counts))
        return fail(error,
                    "has anti-aliased edges, with %zu values that blend their neighbours: save it "
                    "with hard edges and never as JPEG, and resize it by nearest neighbour",
                    counts.blends.values);
    if (coarse && is_speckled(&counts))
        return fail(error,
                    "has lone pixels of %zu values, as a mask has that was once a JPEG: save the "
                    "original as PNG",
                    counts.specks.values);
    if (counts.runs.values > LIMIT_SEGMENTS)
        return fail(error, "has %zu segments, past the limit of %d", counts.runs.values,
                    LIMIT_SEGMENTS);
    *present = counts.runs.ids;
    return true;
}
