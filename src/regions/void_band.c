#include "regions/void_band.h"

#include "base/simd.h"
#include "regions/graph.h"

/* Sides between unlike pixels. */
typedef struct {
    size_t all, with_void;
} Borders;

KERNEL static void count_sides(const int32_t *first, const int32_t *second, int count,
                               int32_t void_id, Borders *borders) {
    int all = 0, with_void = 0;
    for (int x = 0; x < count; x++) {
        all += first[x] != second[x];
        with_void += (first[x] == void_id) != (second[x] == void_id);
    }
    borders->all += all;
    borders->with_void += with_void;
}

static Borders count_borders(LabelMap mask, int32_t void_id) {
    Borders borders = {0};
    for (size_t y = 0; y < (size_t)mask.height; y++) {
        const int32_t *row = mask.ids + y * mask.width;
        count_sides(row, row + 1, mask.width - 1, void_id, &borders);
        if (y)
            count_sides(row - mask.width, row, mask.width, void_id, &borders);
    }
    return borders;
}

LabelMap mask_close_band(LabelMap mask, int32_t void_id, int widest, Arena *arena) {
    enum { HARDLY_EVER = 20 };
    if (void_id < 0)
        return mask;
    Borders before = count_borders(mask, void_id);
    if (HARDLY_EVER * (before.all - before.with_void) >= before.with_void)
        return mask;
    /* The second pass fills the corners and junctions that the first leaves. */
    LabelMap closed =
        mask_close_gaps(mask_close_gaps(mask, void_id, widest, arena), void_id, widest, arena);
    return 2 * count_borders(closed, void_id).with_void < before.with_void ? closed : mask;
}
