#include "train/neural/trim.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "train/neural/record.h"

#include <stdlib.h>

enum { BAND = 3, REACH = 4, WINDOW = (2 * REACH + 1) * (2 * REACH + 1) };
enum { LEAST_SPILL = CELL_STEPS / 40, DEVIATIONS = 3 };

/* The depths near (x, y) that lie in its segment. Returns how many there are. */
static int gather(const uint16_t *cells, LabelMap segments, int x, int y, uint16_t *own) {
    int count = 0, id = segments.ids[(size_t)y * segments.width + x];
    for (int row = MAX(y - REACH, 0); row <= MIN(y + REACH, segments.height - 1); row++)
        for (int column = MAX(x - REACH, 0); column <= MIN(x + REACH, segments.width - 1);
             column++) {
            size_t i = (size_t)row * segments.width + column;
            own[count] = cells[i];
            count += segments.ids[i] == id && cells[i] > CELL_SOLID;
        }
    return count;
}

static INLINE int count_within(const uint16_t *own, int count, int least, int most) {
    int within = 0;
#pragma omp simd reduction(+ : within)
    for (int i = 0; i < count; i++)
        within += own[i] >= least && own[i] <= most;
    return within;
}

KERNEL static uint16_t filtered(uint16_t cell, const uint16_t *own, int count) {
    if (2 * count_within(own, count, cell - LEAST_SPILL, cell + LEAST_SPILL) > count)
        return cell;
    int median = 0;
    for (int bit = 1 << 15; bit; bit /= 2)
        median |= 2 * count_within(own, count, 0, (median | bit) - 1) <= count ? bit : 0;
    int distance = abs(median - cell), usual = distance / DEVIATIONS;
    bool spills = distance > LEAST_SPILL &&
                  2 * count_within(own, count, median - usual, median + usual) > count;
    return spills ? (uint16_t)median : cell;
}

void trim_spills(uint16_t *cells, LabelMap segments, int32_t void_id, Arena *arena) {
    const uint16_t *before = NEW_COPY(arena, uint16_t, cells, PIXELS(segments));
    ptrdiff_t down = BAND * (ptrdiff_t)segments.width;
    for (int y = BAND; y < segments.height - BAND; y++)
        for (int x = BAND; x < segments.width - BAND; x++) {
            size_t i = (size_t)y * segments.width + x;
            const int32_t *id = segments.ids + i;
            bool is_inside =
                *id == id[-BAND] && *id == id[BAND] && *id == id[-down] && *id == id[down];
            uint16_t own[WINDOW];
            if (!is_inside && before[i] > CELL_SOLID && *id != void_id)
                cells[i] = filtered(before[i], own, gather(before, segments, x, y, own));
        }
}
