/* The segments of a mask, the boundaries between them and the junctions where those meet.
 *
 * A boundary runs along pixel sides, from corner to corner; corner (x, y) is the top left one of
 * pixel (x, y). Left and right are as seen on the screen when walking along it. It ends at a
 * junction, the frame or void, unless it is closed. Where a segment touches itself diagonally the
 * boundaries pass by without a junction. A segment may be in several pieces, and two segments may
 * share several boundaries. Time and memory are linear in pixels and segments. */
#pragma once

#include "image/image.h"

#include <string.h>

enum { NO_SEGMENT = -1 };
/* What a boundary ends at, when not at a junction. */
enum { END_FRAME = -1, END_VOID = -2, END_CLOSED = -3 };

typedef struct {
    int32_t x, y;
} Corner;

typedef struct {
    int32_t id; /* in the mask */
    int area;
    int perimeter;                /* in pixel sides, with those on the frame and on void */
    int left, top, right, bottom; /* the last two are one past its pixels */
    float centre_x, centre_y;     /* pixel centres have whole coordinates */
    int contact_count;
    const int *contacts; /* by increasing neighbour */
} Segment;

/* Two segments that touch. Contacts are sorted by `first`, then `second`; first < second. */
typedef struct {
    int first, second;
    int length;
    int first_boundary, boundary_count;
} Contact;

typedef struct {
    int left, right; /* its contact's `first` and `second` */
    int contact;
    int length;
    const Corner *corners; /* length + 1; the last is the first again when it is closed */
    int ends[2];           /* the junction at the first and last corner, or END_... */
} Boundary;

/* A directed boundary: twice the boundary's index, plus 1 when walked from its last corner. */
typedef int Side;

/* Three or four different segments, none of them void. */
typedef struct {
    Corner corner;
    int degree;
    Side branches[4]; /* leaving it, clockwise: each one's right segment is the next one's left */
} Junction;

/* Segments are referred to by index, and are sorted by id. */
typedef struct {
    LabelMap map; /* each pixel's segment, or NO_SEGMENT */
    int segment_count, contact_count, boundary_count, junction_count;
    const Segment *segments;
    const Contact *contacts;
    const Boundary *boundaries;
    const Junction *junctions;
} SegmentGraph;

/* `void_id` is negative when there is none. The arena owns the graph, whose map is `mask` itself if
 * its ids are already the indices. */
SegmentGraph segment_graph(LabelMap mask, int32_t void_id, Arena *arena);

/* A graph that knows only who touches whom, as is enough for inference. It holds on to `contacts`.
 */
SegmentGraph graph_of_contacts(int segment_count, const Contact *contacts, int count, Arena *arena);

/* A copy in which runs of void, at most `widest` pixels across or down between two segments, are
 * shared out between them. Segments only grow. `mask` itself when there is no void id. */
LabelMap mask_close_gaps(LabelMap mask, int32_t void_id, int widest, Arena *arena);

/* By binary search; -1 when there is none. */
int graph_find_segment(const SegmentGraph *graph, int32_t id);
int graph_find_contact(const SegmentGraph *graph, int segment, int other);

/* One past the last pixel of a row that continues row[x]. */
static inline int label_run_end(const int32_t *row, int x, int width) {
    enum { SKIP = 8 };
    int end = x + 1;
    while (end + SKIP <= width && !memcmp(row + end, row + end - 1, SKIP * sizeof *row))
        end += SKIP;
    while (end < width && row[end] == row[x])
        end++;
    return end;
}

/* NO_SEGMENT also outside the frame. */
static inline int graph_segment_at(const SegmentGraph *graph, int x, int y) {
    LabelMap map = graph->map;
    bool inside = (unsigned)x < (unsigned)map.width && (unsigned)y < (unsigned)map.height;
    return inside ? map.ids[(size_t)y * (size_t)map.width + (size_t)x] : NO_SEGMENT;
}

static inline int contact_other(const Contact *contact, int segment) {
    return contact->first + contact->second - segment;
}

static inline Side side_reversed(Side side) {
    return side ^ 1;
}

static inline const Boundary *side_boundary(const SegmentGraph *graph, Side side) {
    return &graph->boundaries[side / 2];
}

static inline int side_left(const SegmentGraph *graph, Side side) {
    return side & 1 ? side_boundary(graph, side)->right : side_boundary(graph, side)->left;
}

static inline int side_right(const SegmentGraph *graph, Side side) {
    return side_left(graph, side_reversed(side));
}

/* The junction that it leaves, or END_... */
static inline int side_start(const SegmentGraph *graph, Side side) {
    return side_boundary(graph, side)->ends[side & 1];
}

/* `step` is from 0 to the boundary's length. */
static inline Corner side_corner(const SegmentGraph *graph, Side side, int step) {
    const Boundary *boundary = side_boundary(graph, side);
    return boundary->corners[side & 1 ? boundary->length - step : step];
}

/* The offsets, in a raster of the mask's size, of the pixels to the left and right of the pixel
 * side from corner `step` to the next. */
static inline void boundary_pixels(const SegmentGraph *graph, const Boundary *boundary, int step,
                                   size_t *left, size_t *right) {
    Corner from = boundary->corners[step], to = boundary->corners[step + 1];
    size_t width = (size_t)graph->map.width;
    size_t later =
        (size_t)(from.y < to.y ? from.y : to.y) * width + (size_t)(from.x < to.x ? from.x : to.x);
    size_t earlier = later - (from.y == to.y ? width : 1);
    bool earlier_is_left = to.x > from.x || to.y < from.y;
    *left = earlier_is_left ? earlier : later;
    *right = earlier_is_left ? later : earlier;
}
