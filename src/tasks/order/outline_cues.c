#include "tasks/order/outline_cues.h"

#include "base/numeric.h"

#include <stddef.h>
#include <stdlib.h>

/* Distances are in pixels at 640 x 480. */
static const float RING_RADII[RINGS] = {3, 7, 15, 31, 63};
static const float END_RADII[END_RINGS] = {5, 11, 24};
static const float THICKNESSES[REACHES] = {5, 12, 28, 64};

enum { RING_POINTS = 24, END_POINTS = 72 };

typedef struct {
    int count, reach;
    Corner *offsets;    /* from a corner to pixels */
    ptrdiff_t *strides; /* the same in the map */
} Ring;

typedef struct {
    const View *view;
    Gradient gradient;
    const SegmentCues *segments;
    Ring rings[RINGS], end_rings[END_RINGS];
} Prober;

static Ring ring_new(float radius, int count, int width, Arena *arena) {
    Ring ring = {count, (int)radius + 2, NEW(arena, Corner, count), NEW(arena, ptrdiff_t, count)};
    for (int i = 0; i < count; i++) {
        double angle = 2 * M_PI * (i + 0.5) / count;
        ring.offsets[i] =
            (Corner){(int)floor(radius * cos(angle)), (int)floor(radius * sin(angle))};
        ring.strides[i] = (ptrdiff_t)ring.offsets[i].y * width + ring.offsets[i].x;
    }
    return ring;
}

/* The two segments' shares of the part of a ring that lies within the frame. */
static void ring_shares(const SegmentGraph *graph, const Ring *ring, Corner centre,
                        const Contact *contact, float shares[2]) {
    LabelMap map = graph->map;
    const int32_t *pixel = map.ids + (size_t)centre.y * map.width + centre.x;
    bool whole = MIN(centre.x, centre.y) >= ring->reach && centre.x + ring->reach <= map.width &&
                 centre.y + ring->reach <= map.height;
    int left = 0, right = 0, seen = 0;
    for (int i = 0; i < ring->count; i++) {
        if (!whole && ((unsigned)(centre.x + ring->offsets[i].x) >= (unsigned)map.width ||
                       (unsigned)(centre.y + ring->offsets[i].y) >= (unsigned)map.height))
            continue;
        left += pixel[ring->strides[i]] == contact->first;
        right += pixel[ring->strides[i]] == contact->second;
        seen++;
    }
    shares[0] = (float)left / (float)MAX(seen, 1);
    shares[1] = (float)right / (float)MAX(seen, 1);
}

/* The offset in the working planes of the pixel `distance` inward. */
static size_t pixel_inward(const View *view, Stop stop, float distance) {
    Plane plane = view->lab.channel[0];
    Point point = moved(stop.at, stop.inward, distance * view->unit);
    return cell_under(view, (Size){plane.width, plane.height}, point);
}

static float colour_distance(const View *view, size_t one, size_t other) {
    float squared = 0;
    for (int c = 0; c < 3; c++) {
        float difference = view->lab.channel[c].values[one] - view->lab.channel[c].values[other];
        squared += difference * difference;
    }
    return sqrtf(squared);
}

static void probe_photo(const Prober *prober, Stop stop, OutlineSide *side) {
    const View *view = prober->view;
    const float *light = view->lab.channel[0].values;
    size_t rim = pixel_inward(view, stop, 2.5F), inner = pixel_inward(view, stop, 7);
    size_t deep = pixel_inward(view, stop, 15);
    side->light += light[inner];
    side->rim_light += light[rim] - light[inner];
    side->inner_light += light[inner] - light[deep];
    side->shadow_below += (light[rim] - light[deep]) * stop.inward.y;
    side->colour_bleed += sqrtf(colour_distance(view, rim, inner));
    for (int i = 0; i < 2; i++) {
        size_t pixel = pixel_inward(view, stop, i ? 11 : 5);
        float x = prober->gradient.along_x.values[pixel],
              y = prober->gradient.along_y.values[pixel];
        side->edges_along[i] += sqrtf(fabsf(x * stop.inward.x + y * stop.inward.y));
        side->edges_into[i] += sqrtf(fabsf(x * stop.inward.y - y * stop.inward.x));
    }
}

static void probe_side(const Prober *prober, Stop stop, int segment, OutlineSide *side) {
    const View *view = prober->view;
    for (int i = 0; i < REACHES; i++)
        side->thick[i] +=
            segment_under(&view->graph, moved(stop.at, stop.inward, THICKNESSES[i] * view->unit)) ==
            segment;
    float depth = sqrtf(fmaxf(hull_depth(prober->segments[segment].hull, stop.at.x, stop.at.y), 0) /
                        view->unit);
    side->hull_depth += depth;
    side->on_hull += depth < 1.5F;
    side->deepest_in_hull = MAX(side->deepest_in_hull, depth);
    side->shallowest_in_hull = MIN(side->shallowest_in_hull, depth);
    side->faces_up += stop.inward.y > 0.7F;
    side->faces_down += stop.inward.y < -0.7F;
    side->normal_y += stop.inward.y;
    probe_photo(prober, stop, side);
}

static void probe_line(const Prober *prober, const Contact *contact, Stop left, OutlineCues *cues) {
    const View *view = prober->view;
    Point at = left.at;
    Corner corner = {(int)at.x, (int)at.y};
    Stop right = stop_turned(left);
    probe_side(prober, left, contact->first, &cues->sides[0]);
    probe_side(prober, right, contact->second, &cues->sides[1]);
    for (int i = 0; i < RINGS; i++) {
        float shares[2];
        ring_shares(&view->graph, &prober->rings[i], corner, contact, shares);
        for (int k = 0; k < 2; k++) {
            cues->sides[k].ring[i] += shares[k];
            cues->sides[k].corners += i == 1 && shares[1 - k] > 0.6F;
            cues->sides[k].dents += i == 2 && shares[k] > 0.6F;
        }
    }
    float wide = colour_distance(view, pixel_inward(view, left, 6), pixel_inward(view, right, 6));
    float close = colour_distance(view, pixel_inward(view, left, 2), pixel_inward(view, right, 2));
    OutlineShared *shared = &cues->shared;
    float y = at.y / (float)view->graph.map.height;
    shared->x += at.x / (float)view->graph.map.width;
    shared->y += y;
    shared->top = MIN(shared->top, y);
    shared->bottom = MAX(shared->bottom, y);
    shared->upright += fabsf(left.inward.x);
    shared->contrast += sqrtf(wide);
    shared->sharpness += close / (close + wide + 2);
}

/* The end at which `side` starts. */
static void probe_end(const Prober *prober, Side side, OutlineCues *cues) {
    const SegmentGraph *graph = &prober->view->graph;
    const Boundary *boundary = side_boundary(graph, side);
    float unit = prober->view->unit;
    Corner end = side_corner(graph, side, 0);
    Point onward =
        unit_vector(side_corner(graph, side, MIN(boundary->length, MAX(4, (int)(20 * unit)))), end);
    Point to_first = side & 1 ? (Point){onward.y, -onward.x} : (Point){-onward.y, onward.x};
    for (int i = 0; i < END_RINGS; i++) {
        float shares[2];
        ring_shares(graph, &prober->end_rings[i], end, &graph->contacts[boundary->contact], shares);
        Point beyond = moved((Point){(float)end.x, (float)end.y}, onward, END_RADII[i] * unit);
        float aside = (2 + END_RADII[i] / 8) * unit;
        int flanks[2] = {segment_under(graph, moved(beyond, to_first, aside)),
                         segment_under(graph, moved(beyond, to_first, -aside))};
        for (int k = 0; k < 2; k++) {
            OutlineSide *own = &cues->sides[k];
            float bend = fabsf(shares[k] - 0.5F);
            int segment = k ? boundary->right : boundary->left;
            own->end_share[i] += shares[k];
            own->end_widest[i] = MAX(own->end_widest[i], shares[k]);
            own->end_narrowest[i] = MIN(own->end_narrowest[i], shares[k]);
            own->end_bend[i] += bend;
            own->end_least_bend[i] = MIN(own->end_least_bend[i], bend);
            own->runs_on[i] += flanks[k] == segment && flanks[1 - k] != segment;
        }
    }
}

static void probe_ends(const Prober *prober, const Contact *contact, OutlineCues *cues) {
    const SegmentGraph *graph = &prober->view->graph;
    OutlineShared *shared = &cues->shared;
    for (Side side = 2 * contact->first_boundary;
         side < 2 * (contact->first_boundary + contact->boundary_count); side++) {
        int start = side_start(graph, side);
        const Boundary *boundary = side_boundary(graph, side);
        Corner from = boundary->corners[0], to = boundary->corners[boundary->length];
        shared->straightness +=
            (float)(abs(to.x - from.x) + abs(to.y - from.y)) / (2.0F * (float)contact->length);
        shared->junctions += start >= 0;
        shared->void_ends += start == END_VOID;
        shared->frame_ends += start == END_FRAME;
        shared->closed +=
            start == END_CLOSED ? (float)boundary->length / (2.0F * (float)contact->length) : 0;
        if (start >= 0 || start == END_VOID)
            probe_end(prober, side, cues);
    }
}

static void average_side(OutlineSide *side, float stops, float ends) {
    float deepest = side->deepest_in_hull, shallowest = side->shallowest_in_hull;
    float values[offsetof(OutlineSide, end_share) / sizeof(float)];
    memcpy(values, side, sizeof values);
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] /= stops;
    memcpy(side, values, sizeof values);
    side->deepest_in_hull = deepest;
    side->shallowest_in_hull = shallowest;
    for (int i = 0; i < END_RINGS; i++) {
        side->end_share[i] /= MAX(ends, 1);
        side->end_bend[i] /= MAX(ends, 1);
        side->runs_on[i] /= MAX(ends, 1);
    }
}

static OutlineCues probe_contact(const Prober *prober, const Contact *contact) {
    OutlineSide start = {
        .shallowest_in_hull = INFINITY, .end_narrowest = {1, 1, 1}, .end_least_bend = {1, 1, 1}};
    OutlineCues cues = {{start, start}, {.top = 1}};
    Stop places[MOST_STOPS];
    int count = contact_stops(prober->view, contact, places);
    for (int i = 0; i < count; i++)
        probe_line(prober, contact, places[i], &cues);
    float stops = (float)count;
    probe_ends(prober, contact, &cues);
    OutlineShared *shared = &cues.shared;
    for (int k = 0; k < 2; k++)
        average_side(&cues.sides[k], stops, shared->junctions + shared->void_ends);
    shared->x /= stops;
    shared->y /= stops;
    shared->upright /= stops;
    shared->contrast /= stops;
    shared->sharpness /= stops;
    return cues;
}

const OutlineCues *outline_cues(const View *view, Gradient gradient, const SegmentCues *segments,
                                Arena *arena) {
    const SegmentGraph *graph = &view->graph;
    Prober prober = {.view = view, .gradient = gradient, .segments = segments};
    for (int i = 0; i < RINGS; i++)
        prober.rings[i] =
            ring_new(RING_RADII[i] * view->unit, RING_POINTS, graph->map.width, arena);
    for (int i = 0; i < END_RINGS; i++)
        prober.end_rings[i] =
            ring_new(END_RADII[i] * view->unit, END_POINTS, graph->map.width, arena);
    OutlineCues *cues = NEW(arena, OutlineCues, graph->contact_count);
#pragma omp parallel for schedule(dynamic, 8)
    for (int i = 0; i < graph->contact_count; i++)
        cues[i] = probe_contact(&prober, &graph->contacts[i]);
    return cues;
}
