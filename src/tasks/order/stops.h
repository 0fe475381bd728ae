/* The places along a contact from which cues are probed. */
#pragma once

#include "base/numeric.h"
#include "image/resize.h"
#include "tasks/order/view.h"

typedef struct {
    float x, y; /* in corner coordinates */
} Point;

/* A point of the line, and the unit vector from there into the contact's first segment. */
typedef struct {
    Point at, inward;
} Stop;

enum { MOST_STOPS = 40 };

/* Returns their number, which is 2 or more. They are evenly spread over all its boundaries. */
int contact_stops(const View *view, const Contact *contact, Stop stops[MOST_STOPS]);

/* The same, facing into the other segment. */
static inline Stop stop_turned(Stop stop) {
    return (Stop){stop.at, {-stop.inward.x, -stop.inward.y}};
}

static inline Point moved(Point from, Point direction, float distance) {
    return (Point){from.x + distance * direction.x, from.y + distance * direction.y};
}

static inline int segment_under(const SegmentGraph *graph, Point point) {
    return point.x < 0 || point.y < 0 ? NO_SEGMENT
                                      : graph_segment_at(graph, (int)point.x, (int)point.y);
}

/* The offset of the nearest cell in a raster of that size over the picture. */
static inline size_t cell_under(const View *view, Size size, Point point) {
    int x = (int)(point.x * (float)size.width / (float)view->graph.map.width);
    int y = (int)(point.y * (float)size.height / (float)view->graph.map.height);
    return (size_t)CLAMP(y, 0, size.height - 1) * size.width + CLAMP(x, 0, size.width - 1);
}

static inline Point unit_vector(Corner from, Corner to) {
    float x = (float)(to.x - from.x), y = (float)(to.y - from.y), length = sqrtf(x * x + y * y);
    return length > 0 ? (Point){x / length, y / length} : (Point){0, 0};
}
