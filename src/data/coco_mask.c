#include "data/coco_mask.h"

#include "base/numeric.h"

#include <stdlib.h>

/* COCO defines a polygon's pixels by its outline on a grid this much finer. */
enum { FINENESS = 5 };

typedef struct {
    int x, y;
} Point;

typedef LIST(uint32_t) Crossings;

/* A point of the fine line from `from` to `to`, which goes forward along its longer axis. */
static Point along(Point from, Point to, int step) {
    int across = to.x - from.x, down = to.y - from.y;
    if (abs(across) >= abs(down))
        return (Point){from.x + step, (int)(from.y + (double)down / across * step + 0.5)};
    return (Point){(int)(from.x + (double)across / down * step + 0.5), from.y + step};
}

/* Notes where an edge passes the centre line of a column: the mask flips from that pixel on. */
static void cross_columns(Point from, Point to, Size size, Arena *arena, Crossings *crossings) {
    int across = to.x - from.x, down = to.y - from.y, steps = MAX(abs(across), abs(down));
    if (!across)
        return;
    bool backward = (abs(across) >= abs(down) ? across : down) < 0;
    Point start = backward ? to : from, end = backward ? from : to, last = along(start, end, 0);
    for (int step = 1; step <= steps; step++) {
        Point next = along(start, end, step);
        int left = MIN(last.x, next.x), top = MIN(last.y, next.y);
        if (next.x != last.x && left % FINENESS == FINENESS / 2 && left / FINENESS < size.width) {
            int row = CLAMP((top + FINENESS / 2) / FINENESS, 0, size.height);
            PUSH(arena, *crossings, (uint32_t)(left / FINENESS * size.height + row));
        }
        last = next;
    }
}

static bool read_corner(const json_t *polygon, size_t corner, Size size, Point *point,
                        Error *error) {
    const json_t *x = json_array_get(polygon, 2 * corner),
                 *y = json_array_get(polygon, 2 * corner + 1);
    if (!json_is_number(x) || !json_is_number(y))
        return fail(error, "a polygon must be a list of numbers: x, y, x, y...");
    double reach = 4.0 * MAX(size.width, size.height);
    if (fabs(json_number_value(x)) > reach || fabs(json_number_value(y)) > reach)
        return fail(error, "a polygon has a corner far outside the photograph");
    *point = (Point){(int)(FINENESS * json_number_value(x) + 0.5),
                     (int)(FINENESS * json_number_value(y) + 0.5)};
    return true;
}

static int by_place(const void *a, const void *b) {
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

static bool polygon_runs(const json_t *polygon, Size size, Arena *arena, Runs *runs, Error *error) {
    if (!json_is_array(polygon))
        return fail(error, "`segmentation` must be a list of polygons, each a list of numbers");
    size_t corners = (json_array_size(polygon) + 1) / 2;
    Crossings crossings = {0};
    for (size_t i = 0; i < corners; i++) {
        Point from, to;
        if (!read_corner(polygon, i, size, &from, error) ||
            !read_corner(polygon, (i + 1) % corners, size, &to, error))
            return false;
        cross_columns(from, to, size, arena, &crossings);
    }
    if (crossings.count)
        qsort(crossings.items, crossings.count, sizeof *crossings.items, by_place);
    for (size_t i = 0; i + 1 < crossings.count; i += 2)
        PUSH(arena, *runs, (Run){crossings.items[i], crossings.items[i + 1]});
    return true;
}

typedef LIST(int64_t) Lengths;

/* Each character holds five bits of a signed number, lowest first, and a flag that more follow.
 * From the fourth on, a number is the difference from the length two before. */
static bool unpack_lengths(const char *text, Arena *arena, Lengths *lengths) {
    enum { BITS = 5, MORE = 1 << BITS, SIGN = MORE / 2, MOST_BITS = 35 };
    while (*text) {
        int64_t number = 0;
        int shift = 0, code;
        do {
            code = *text++ - '0';
            if (code < 0 || code >= 2 * MORE || shift == MOST_BITS)
                return false;
            number += (int64_t)(code % MORE) << shift;
            shift += BITS;
        } while (code & MORE);
        if (code & SIGN)
            number -= (int64_t)1 << shift;
        if (lengths->count > 2)
            number += lengths->items[lengths->count - 2];
        if (number < 0 || number > UINT32_MAX)
            return false;
        PUSH(arena, *lengths, number);
    }
    return true;
}

static bool encoded_runs(const json_t *encoded, Size size, Arena *arena, Runs *runs, Error *error) {
    json_int_t height, width;
    json_t *rows, *columns, *counts;
    if (!json_fields(encoded, error, "{s:[oo], s:o}", "size", &rows, &columns, "counts", &counts))
        return false;
    if (!json_whole(rows, &height) || !json_whole(columns, &width))
        return fail(error, "its `size` must be two whole numbers");
    if (width != size.width || height != size.height)
        return fail(error, "its mask is %lldx%lld, but the image is %dx%d", (long long)width,
                    (long long)height, size.width, size.height);
    Lengths lengths = {0};
    if (json_is_string(counts) && !unpack_lengths(json_string_value(counts), arena, &lengths))
        return fail(error, "its `counts` is not valid run-length text");
    for (size_t i = 0; i < json_array_size(counts); i++) {
        json_int_t length;
        PUSH(arena, lengths, json_whole(json_array_get(counts, i), &length) ? length : -1);
    }
    int64_t at = 0;
    size_t used = 0;
    for (; used < lengths.count; at += lengths.items[used++]) {
        int64_t length = lengths.items[used];
        if (length < 0 || length > width * height - at)
            break;
        if (used % 2)
            PUSH(arena, *runs, (Run){(uint32_t)at, (uint32_t)(at + length)});
    }
    return (used == lengths.count && at == width * height) ||
           fail(error, "its run lengths do not add up to the image's pixels");
}

bool coco_mask_runs(const json_t *segmentation, Size size, Arena *arena, Runs *runs, Error *error) {
    *runs = (Runs){0};
    if (json_object_size(segmentation))
        return encoded_runs(segmentation, size, arena, runs, error);
    if (json_is_string(segmentation) || json_is_number(segmentation))
        return fail(error, "`segmentation` must be polygons or run lengths");
    for (size_t i = 0; i < json_array_size(segmentation); i++)
        if (!polygon_runs(json_array_get(segmentation, i), size, arena, runs, error))
            return false;
    return true;
}
