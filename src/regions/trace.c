#include "regions/trace.h"

#include <string.h>

enum { OUTSIDE = -2, STOP = -1, SKIP = 8 };
enum { SEEN_ABOVE = 1, SEEN_BEFORE = 2 }; /* a pixel's top and left sides */

typedef struct {
    LabelMap map;
    Arena *arena;
    uint8_t *seen;
    LIST(Corner) path;
    LIST(Boundary) boundaries;
} Tracer;

static int label_at(LabelMap map, int x, int y) {
    bool inside = (unsigned)x < (unsigned)map.width && (unsigned)y < (unsigned)map.height;
    return inside ? map.ids[(size_t)y * map.width + x] : OUTSIDE;
}

/* Leaving the corner in direction d, around[d] is on the left and around[d + 1] on the right. */
static void labels_around(LabelMap map, Corner corner, int around[4]) {
    around[EAST] = label_at(map, corner.x, corner.y - 1);
    around[SOUTH] = label_at(map, corner.x, corner.y);
    around[WEST] = label_at(map, corner.x - 1, corner.y);
    around[NORTH] = label_at(map, corner.x - 1, corner.y - 1);
}

/* On a chequered corner both turns fit; keeping to the lower segment makes the walk reversible. */
static int next_direction(const int around[4], int heading) {
    int ahead_left = around[heading], ahead_right = around[(heading + 1) & 3];
    int right = around[(heading + 2) & 3], left = around[(heading + 3) & 3];
    if (ahead_left == right && (ahead_right != left || left < right))
        return (heading + 3) & 3;
    if (ahead_right == left)
        return (heading + 1) & 3;
    return ahead_left == left && ahead_right == right ? heading : STOP;
}

static int end_kind(const int around[4]) {
    int end = 0;
    for (int i = 0; i < 4; i++) {
        if (around[i] == OUTSIDE)
            return END_FRAME;
        if (around[i] == NO_SEGMENT)
            end = END_VOID;
    }
    return end;
}

/* Appends the corners after `from` to the path, and returns how the boundary ends. */
static int walk(Tracer *tracer, Corner from, int heading) {
    static const Corner MOVES[4] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    Corner at = from;
    for (int direction = heading;;) {
        Corner to = {at.x + MOVES[direction].x, at.y + MOVES[direction].y};
        Corner earlier = direction < WEST ? at : to;
        tracer->seen[(size_t)earlier.y * tracer->map.width + earlier.x] |=
            direction & 1 ? SEEN_BEFORE : SEEN_ABOVE;
        PUSH(tracer->arena, tracer->path, to);
        at = to;
        int around[4];
        labels_around(tracer->map, at, around);
        direction = next_direction(around, direction);
        if (direction == STOP)
            return end_kind(around);
        if (direction == heading && at.x == from.x && at.y == from.y)
            return END_CLOSED;
    }
}

static void reverse_path(Tracer *tracer) {
    Corner *corners = tracer->path.items;
    for (size_t i = 0, j = tracer->path.count - 1; i < j; i++, j--) {
        Corner kept = corners[i];
        corners[i] = corners[j];
        corners[j] = kept;
    }
}

/* Traces the boundary that holds the pixel side between two corners, `left` being on its left. */
static void trace(Tracer *tracer, Corner from, Corner to, int left, int right) {
    Corner back = left < right ? from : to, ahead = left < right ? to : from;
    Boundary boundary = {.left = left < right ? left : right, .right = left < right ? right : left};
    tracer->path.count = 0;
    PUSH(tracer->arena, tracer->path, ahead);
    boundary.ends[0] = boundary.ends[1] = walk(tracer, ahead, direction_between(ahead, back));
    reverse_path(tracer);
    if (boundary.ends[0] != END_CLOSED) {
        tracer->path.count--;
        boundary.ends[1] = walk(tracer, back, direction_between(back, ahead));
    }
    boundary.length = (int)tracer->path.count - 1;
    PUSH(tracer->arena, tracer->boundaries, boundary);
}

/* Corners are kept in large pieces, since an arena aligns every allocation. */
typedef struct {
    Corner *next;
    size_t room;
} CornerStore;

static const Corner *keep_path(const Tracer *tracer, CornerStore *store) {
    enum { PIECE = 4096 };
    size_t count = tracer->path.count;
    if (count > PIECE / 4)
        return NEW_COPY(tracer->arena, Corner, tracer->path.items, count);
    if (count > store->room)
        *store = (CornerStore){NEW(tracer->arena, Corner, PIECE), PIECE};
    Corner *kept = memcpy(store->next, tracer->path.items, count * sizeof *kept);
    store->next += count;
    store->room -= count;
    return kept;
}

/* The top or left side of pixel (x, y), which parts `own` from `other`. */
static void visit_side(Tracer *tracer, CornerStore *store, Segment *segments, Corner pixel,
                       int side, int own, int other) {
    if (own >= 0)
        segments[own].perimeter++;
    if (other >= 0)
        segments[other].perimeter++;
    if (own < 0 || other < 0 || tracer->seen[(size_t)pixel.y * tracer->map.width + pixel.x] & side)
        return;
    if (side == SEEN_ABOVE)
        trace(tracer, pixel, (Corner){pixel.x + 1, pixel.y}, other, own);
    else
        trace(tracer, pixel, (Corner){pixel.x, pixel.y + 1}, own, other);
    tracer->boundaries.items[tracer->boundaries.count - 1].corners = keep_path(tracer, store);
}

static void add_frame(LabelMap map, Segment *segments) {
    for (int x = 0; x < map.width; x++)
        for (int end = 0; end < 2; end++) {
            int label = label_at(map, x, end * (map.height - 1));
            if (label >= 0)
                segments[label].perimeter++;
        }
    for (int y = 0; y < map.height; y++)
        for (int end = 0; end < 2; end++) {
            int label = label_at(map, end * (map.width - 1), y);
            if (label >= 0)
                segments[label].perimeter++;
        }
}

Boundary *trace_boundaries(LabelMap map, Segment *segments, Arena *arena, int *count) {
    Tracer tracer = {.map = map, .arena = arena, .seen = NEW_ZERO(arena, uint8_t, PIXELS(map))};
    CornerStore store = {NEW(arena, Corner, 1), 1};
    add_frame(map, segments);
    for (int y = 0; y < map.height; y++) {
        const int32_t *row = map.ids + (size_t)y * map.width, *above = y ? row - map.width : row;
        for (int x = 0; x < map.width; x++) {
            while (x > 0 && x + SKIP < map.width &&
                   !memcmp(row + x, above + x, SKIP * sizeof *row) &&
                   !memcmp(row + x, row + x - 1, SKIP * sizeof *row))
                x += SKIP;
            if (row[x] != above[x])
                visit_side(&tracer, &store, segments, (Corner){x, y}, SEEN_ABOVE, row[x], above[x]);
            if (x > 0 && row[x] != row[x - 1])
                visit_side(&tracer, &store, segments, (Corner){x, y}, SEEN_BEFORE, row[x],
                           row[x - 1]);
        }
    }
    *count = (int)tracer.boundaries.count;
    return tracer.boundaries.items;
}
