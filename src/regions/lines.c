#include "regions/lines.h"

#include "base/numeric.h"

/* Counter-clockwise from the east. */
static const int STEP_X[8] = {1, 1, 0, -1, -1, -1, 0, 1}, STEP_Y[8] = {0, -1, -1, -1, 0, 1, 1, 1};

typedef struct {
    int32_t x, y;
} Pixel;

static unsigned neighbourhood(BytePlane plane, Pixel pixel) {
    unsigned bits = 0;
    for (int i = 0; i < 8; i++) {
        int x = pixel.x + STEP_X[i], y = pixel.y + STEP_Y[i];
        if ((unsigned)x < (unsigned)plane.width && (unsigned)y < (unsigned)plane.height)
            bits |= (unsigned)(plane.values[(size_t)y * plane.width + x] != 0) << i;
    }
    return bits;
}

/* Whether a pixel joins nothing, ends no line, and lies on the side that this half-round peels. */
static bool is_removable(unsigned bits, int half) {
    bool set[9];
    for (int i = 0; i < 9; i++)
        set[i] = bits >> (i + 4 * half) % 8 & 1;
    int crossings = 0, before = 0, after = 0;
    for (int i = 0; i < 8; i += 2) {
        crossings += !set[i] && (set[i + 1] || set[i + 2]);
        before += set[i] || set[i + 1];
        after += set[i + 1] || set[i + 2];
    }
    int neighbours = MIN(before, after);
    return crossings == 1 && neighbours >= 2 && neighbours <= 3 &&
           !(set[0] && (set[1] || set[2] || !set[7]));
}

void thin_lines(BytePlane plane, int rounds, Arena *scratch) {
    ArenaMark mark = arena_mark(scratch);
    bool removable[2][256];
    for (unsigned i = 0; i < 2 * 256; i++)
        removable[i / 256][i % 256] = is_removable(i % 256, (int)i / 256);
    LIST(Pixel) pixels = {0};
    for (int y = 0; y < plane.height; y++) {
        const uint8_t *row = plane.values + (size_t)y * plane.width;
        for (int x = 0; (x = next_on_line(row, x, plane.width)) < plane.width; x++)
            PUSH(scratch, pixels, (Pixel){x, y});
    }
    bool *doomed = NEW(scratch, bool, pixels.count);
    for (int half = 0, idle = 0; half < 2 * rounds && idle < 2; half++) {
        for (size_t i = 0; i < pixels.count; i++)
            doomed[i] = removable[half % 2][neighbourhood(plane, pixels.items[i])];
        size_t kept = 0;
        for (size_t i = 0; i < pixels.count; i++) {
            Pixel pixel = pixels.items[i];
            if (doomed[i])
                plane.values[(size_t)pixel.y * plane.width + pixel.x] = 0;
            else
                pixels.items[kept++] = pixel;
        }
        idle = kept == pixels.count ? idle + 1 : 0;
        pixels.count = kept;
    }
    arena_rewind(scratch, mark);
}

static void count_row(BytePlane plane, int y, int change, int *counts) {
    if (y < 0 || y >= plane.height)
        return;
    const uint8_t *row = plane.values + (size_t)y * plane.width;
    for (int x = 0; x < plane.width; x++)
        counts[x] += row[x] ? change : 0;
}

BytePlane widen_square(BytePlane plane, int radius, Arena *arena) {
    BytePlane wide = byte_plane_new(arena, plane.width, plane.height);
    /* Each column's count within the rows in reach, with zeros to either side. */
    int *counts = NEW_ZERO(arena, int, plane.width + 3 * radius + 1) + 2 * (ptrdiff_t)radius + 1;
    for (int y = -radius; y < plane.height; y++) {
        count_row(plane, y + radius, 1, counts);
        count_row(plane, y - radius - 1, -1, counts);
        for (int x = -radius, total = 0; y >= 0 && x < plane.width; x++) {
            total += counts[x + radius] - counts[x - radius - 1];
            if (x >= 0)
                wide.values[(size_t)y * plane.width + x] = total > 0;
        }
    }
    return wide;
}
