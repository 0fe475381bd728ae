#include "data/census.h"

#include "base/input_limits.h"
#include "base/numeric.h"
#include "base/simd.h"

/* A blend is a lone pixel whose value lies between those on its left and right. */
typedef struct {
    IdSet present, blended;
    size_t segments, blend_values, blends, changes;
} Census;

static IdSet id_set_new(size_t size, Arena *arena) {
    return (IdSet){size, NEW_ZERO(arena, uint64_t, size / 64 + 1)};
}

/* Returns whether the id is new. */
static bool id_set_add(IdSet set, int32_t id) {
    bool had = id_set_has(set, id);
    set.bits[id / 64] |= (uint64_t)1 << id % 64;
    return !had;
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

static void count_row(Census *census, const int32_t *row, int width, int *columns) {
    bool coloured = census->present.size > 1 << 16;
    int count = find_changes(row, width, columns);
    census->changes += count;
    census->segments += id_set_add(census->present, row[0]);
    for (int i = 0; i < count; i++) {
        int x = columns[i];
        census->segments += id_set_add(census->present, row[x]);
        if (x + 1 < width && lies_between(row[x - 1], row[x], row[x + 1], coloured)) {
            census->blends++;
            census->blend_values += id_set_add(census->blended, row[x]);
        }
    }
}

/* Smoothing puts a blend at 0.35 to 0.6 of the changes along a row. Hand-drawn masks with slivers
 * between their polygons reach 0.25, but only in a few values. */
static bool is_smoothed(const Census *census, size_t pixels) {
    enum { FEW_VALUES = 6, MANY_VALUES = 64, LEAST_PIXELS_A_CHANGE = 3 };
    double least_share = census->blend_values >= MANY_VALUES ? 0.15 : 0.3;
    return census->blend_values >= FEW_VALUES && census->changes * LEAST_PIXELS_A_CHANGE < pixels &&
           (double)census->blends > least_share * (double)census->changes;
}

bool mask_census(LabelMap mask, Arena *arena, IdSet *present, Error *error) {
    size_t size = (size_t)largest_id(mask) + 1;
    Census census = {.present = id_set_new(size, arena), .blended = id_set_new(size, arena)};
    int *columns = NEW(arena, int, mask.width);
    for (size_t start = 0; start < PIXELS(mask); start += mask.width)
        count_row(&census, mask.ids + start, mask.width, columns);
    if (is_smoothed(&census, PIXELS(mask)))
        return fail(error,
                    "has anti-aliased edges, with %zu values that blend their neighbours: save it "
                    "with hard edges, and resize it by nearest neighbour",
                    census.blend_values);
    if (census.segments > LIMIT_SEGMENTS)
        return fail(error, "has %zu segments, past the limit of %d", census.segments,
                    LIMIT_SEGMENTS);
    *present = census.present;
    return true;
}
