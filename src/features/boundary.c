#include "features/boundary.h"

#include "base/numeric.h"
#include "features/region_colour.h"

#include <stdlib.h>
#include <string.h>

enum { DIRECTION_BINS = 16 };
static const float PI = (float)M_PI;

struct BoundaryCues {
    const SegmentGraph *graph;
    const RegionColour *colours;
    float *entropy_gains;      /* of each contact */
    float *strengths, *chains; /* of each boundary */
    float *headings;           /* of each side */
};

float graph_unit(const SegmentGraph *graph) {
    return sqrtf((float)PIXELS(graph->map) / (640 * 480));
}

float side_heading(const SegmentGraph *graph, Side side, int reach) {
    Corner start = side_corner(graph, side, 0);
    int steps = MIN(reach, side_boundary(graph, side)->length);
    int64_t sum_x = 0, sum_y = 0;
    for (int step = 1; step <= steps; step++) {
        Corner corner = side_corner(graph, side, step);
        sum_x += (int64_t)step * (corner.x - start.x);
        sum_y += (int64_t)step * (corner.y - start.y);
    }
    return atan2f((float)sum_y, (float)sum_x);
}

/* From 0, for going straight on from one branch of a junction to another, to pi. */
static float turn_between(const BoundaryCues *cues, Side branch, Side other) {
    return fabsf(PI - fabsf(cues->headings[branch] - cues->headings[other]));
}

/* The straightest way on where `side` starts; `side` itself when there is no junction. */
static Side straightest(const BoundaryCues *cues, Side side) {
    int start = side_start(cues->graph, side);
    if (start < 0)
        return side;
    const Junction *junction = &cues->graph->junctions[start];
    Side best = side;
    for (int i = 0; i < junction->degree; i++) {
        Side branch = junction->branches[i];
        if (turn_between(cues, side, branch) < turn_between(cues, side, best))
            best = branch;
    }
    return best;
}

/* The side that smoothly continues `side` past its last corner, or -1. */
static Side chain_next(const BoundaryCues *cues, Side side) {
    Side back = side_reversed(side), next = straightest(cues, back);
    return turn_between(cues, back, next) < PI / 4 && straightest(cues, next) == back ? next : -1;
}

static void measure_chains(BoundaryCues *cues, Arena *arena) {
    const SegmentGraph *graph = cues->graph;
    int *members = NEW(arena, int, graph->boundary_count);
    for (int i = 0; i < graph->boundary_count; i++) {
        if (cues->chains[i] > 0)
            continue;
        int count = 1;
        float length = (float)graph->boundaries[i].length;
        members[0] = i;
        cues->chains[i] = 1;
        for (Side way = 2 * i; way < 2 * i + 2; way++)
            for (Side side = chain_next(cues, way); side >= 0 && cues->chains[side / 2] == 0;
                 side = chain_next(cues, side)) {
                members[count++] = side / 2;
                cues->chains[side / 2] = 1;
                length += (float)side_boundary(graph, side)->length;
            }
        for (int k = 0; k < count; k++)
            cues->chains[members[k]] = length;
    }
}

static float mean_strength(const SegmentGraph *graph, const Boundary *boundary, Plane strength) {
    float sum = 0;
    for (int step = 0; step < boundary->length; step++) {
        size_t left, right;
        boundary_pixels(graph, boundary, step, &left, &right);
        sum += MAX(strength.values[left], strength.values[right]);
    }
    return sum / (float)boundary->length;
}

static float mean_contrast(const SegmentGraph *graph, const Boundary *boundary, ColourPlanes lab) {
    enum { HALF_CONTRAST = 20 };
    Plane grid = lab.channel[0];
    float scale_x = (float)grid.width / (float)graph->map.width;
    float scale_y = (float)grid.height / (float)graph->map.height;
    int stride = MAX(1, (int)(1 / scale_x)), count = 0;
    float sum = 0;
    for (int step = 0; step < boundary->length; step += stride, count++) {
        Corner from = boundary->corners[step], to = boundary->corners[step + 1];
        int x = (int)((float)MIN(from.x, to.x) * scale_x),
            y = (int)((float)MIN(from.y, to.y) * scale_y);
        int across_x = from.x == to.x, across_y = from.y == to.y;
        size_t before = (size_t)MAX(y - 2 * across_y, 0) * grid.width + MAX(x - 2 * across_x, 0);
        size_t after = (size_t)MIN(y + across_y, grid.height - 1) * grid.width +
                       MIN(x + across_x, grid.width - 1);
        float squared = 0;
        for (int c = 0; c < 3; c++)
            squared += (float)square(lab.channel[c].values[before] - lab.channel[c].values[after]);
        sum += sqrtf(squared);
    }
    return sum / (sum + (float)(HALF_CONTRAST * count));
}

const BoundaryCues *boundary_cues(const SegmentGraph *graph, ColourPlanes lab, Plane strength,
                                  Arena *arena) {
    BoundaryCues *cues = NEW(arena, BoundaryCues, 1);
    *cues = (BoundaryCues){
        .graph = graph,
        .colours = region_colours(graph, lab, arena),
        .entropy_gains = NEW(arena, float, graph->contact_count),
        .strengths = NEW(arena, float, graph->boundary_count),
        .chains = NEW_ZERO(arena, float, graph->boundary_count),
        .headings = NEW(arena, float, 2 * (size_t)graph->boundary_count),
    };
    for (int i = 0; i < graph->contact_count; i++)
        cues->entropy_gains[i] = region_entropy_gain(&cues->colours[graph->contacts[i].first],
                                                     &cues->colours[graph->contacts[i].second]);
    for (int i = 0; i < graph->boundary_count; i++)
        cues->strengths[i] = strength.values ? mean_strength(graph, &graph->boundaries[i], strength)
                                             : mean_contrast(graph, &graph->boundaries[i], lab);
    int reach = MAX(8, (int)(16 * graph_unit(graph)));
    for (Side side = 0; side < 2 * graph->boundary_count; side++)
        cues->headings[side] = side_heading(graph, side, reach);
    measure_chains(cues, arena);
    return cues;
}

/* How much straighter the left segment's outline is than the right one's, where `side` starts. */
static float left_straightness(const BoundaryCues *cues, Side side) {
    int start = side_start(cues->graph, side);
    if (start < 0)
        return 0;
    const Junction *junction = &cues->graph->junctions[start];
    int place = 0;
    while (junction->branches[place] != side)
        place++;
    Side on_right = junction->branches[(place + 1) % junction->degree];
    Side on_left = junction->branches[(place + junction->degree - 1) % junction->degree];
    return (turn_between(cues, side, on_right) - turn_between(cues, side, on_left)) / PI;
}

static float *add_line(const BoundaryCues *cues, Side side, float *out) {
    const SegmentGraph *graph = cues->graph;
    const Boundary *boundary = side_boundary(graph, side);
    Side back = side_reversed(side);
    Corner start = side_corner(graph, side, 0), end = side_corner(graph, back, 0);
    float length = (float)boundary->length;
    float of_left = length / (float)graph->segments[side_left(graph, side)].perimeter;
    float of_right = length / (float)graph->segments[side_right(graph, side)].perimeter;
    *out++ = cues->strengths[side / 2];
    *out++ = MAX(of_left, of_right);
    *out++ = of_left - of_right;
    *out++ = (float)(abs(end.x - start.x) + abs(end.y - start.y)) / length;
    memset(out, 0, DIRECTION_BINS * sizeof *out);
    if (end.x != start.x || end.y != start.y) {
        float angle = atan2f((float)(end.y - start.y), (float)(end.x - start.x));
        out[(int)(angle * (DIRECTION_BINS / 2.0F / PI) + DIRECTION_BINS + 0.5F) % DIRECTION_BINS] =
            1;
    }
    out += DIRECTION_BINS;
    float first_turn = turn_between(cues, side, straightest(cues, side)) / PI;
    float last_turn = turn_between(cues, back, straightest(cues, back)) / PI;
    *out++ = MIN(first_turn, last_turn);
    *out++ = MAX(first_turn, last_turn);
    *out++ = left_straightness(cues, side) - left_straightness(cues, back);
    *out++ = sqrtf(cues->chains[side / 2] / (float)(2 * (graph->map.width + graph->map.height)));
    *out++ = boundary->ends[0] >= 0 && boundary->ends[1] >= 0;
    return out;
}

static float overlap_over_union(int start, int end, int other_start, int other_end) {
    return (float)MAX(MIN(end, other_end) - MAX(start, other_start), 0) /
           (float)(MAX(end, other_end) - MIN(start, other_start));
}

static float *add_layout(const SegmentGraph *graph, const Segment *left, const Segment *right,
                         float *out) {
    float pixels = (float)PIXELS(graph->map);
    float width = (float)graph->map.width, height = (float)graph->map.height;
    *out++ = sqrtf((float)left->area / pixels);
    *out++ = sqrtf((float)right->area / pixels);
    *out++ = (float)(left->area - right->area) / (float)(left->area + right->area);
    *out++ = (float)(left->top - right->top) / height;
    *out++ = (float)(left->bottom - right->bottom) / height;
    *out++ = (float)(left->left - right->left) / width;
    *out++ = (float)(left->right - right->right) / width;
    *out++ = (float)(left->top - right->bottom) / height;
    *out++ = (float)(left->bottom - right->top) / height;
    *out++ = (float)(left->bottom - left->top) / height;
    *out++ = (float)(right->bottom - right->top) / height;
    *out++ = (float)(left->right - left->left) / width;
    *out++ = (float)(right->right - right->left) / width;
    *out++ = overlap_over_union(left->left, left->right, right->left, right->right);
    *out++ = overlap_over_union(left->top, left->bottom, right->top, right->bottom);
    return out;
}

void boundary_features(const BoundaryCues *cues, Side side, float *features) {
    enum { LAB_SPAN = 50 };
    const SegmentGraph *graph = cues->graph;
    int left = side_left(graph, side), right = side_right(graph, side);
    float *out = add_line(cues, side, features);
    out = add_layout(graph, &graph->segments[left], &graph->segments[right], out);
    float squared = 0;
    for (int c = 0; c < 3; c++) {
        *out = (cues->colours[left].mean[c] - cues->colours[right].mean[c]) / LAB_SPAN;
        squared += (float)square(*out++);
    }
    *out++ = sqrtf(squared);
    *out = cues->entropy_gains[side_boundary(graph, side)->contact];
}

/* Adds the angles, seen from corner `first`, between the chord to corner `first + span` and up to
 * MOST_POINTS corners on the way, each shared between its two nearest bins. */
static void add_chord(const SegmentGraph *graph, Side side, int first, int span, float weight,
                      float *histogram) {
    enum { MOST_POINTS = 32 };
    int length = side_boundary(graph, side)->length, points = MIN(span, MOST_POINTS);
    Corner start = side_corner(graph, side, first);
    Corner end = side_corner(graph, side, (first + span - 1) % length + 1);
    float base_x = (float)(end.x - start.x), base_y = (float)(end.y - start.y);
    for (int i = 1; i <= points; i++) {
        int step = first + (int)((int64_t)i * span / points);
        Corner corner = side_corner(graph, side, (step - 1) % length + 1);
        float x = (float)(corner.x - start.x), y = (float)(corner.y - start.y);
        float angle = atan2f(base_x * y - base_y * x, base_x * x + base_y * y);
        float place = (angle / (2 * PI) + 1.5F) * CONVEXITY_BINS - 0.5F;
        int bin = (int)place;
        float upper = place - (float)bin;
        histogram[bin % CONVEXITY_BINS] += (1 - upper) * weight / (float)points;
        histogram[(bin + 1) % CONVEXITY_BINS] += upper * weight / (float)points;
    }
}

void boundary_convexity(const SegmentGraph *graph, Side side, float *histogram) {
    enum { CHORDS = 4 };
    int length = side_boundary(graph, side)->length;
    Corner start = side_corner(graph, side, 0), end = side_corner(graph, side, length);
    memset(histogram, 0, CONVEXITY_BINS * sizeof *histogram);
    if (start.x != end.x || start.y != end.y)
        add_chord(graph, side, 0, length, 1, histogram);
    else
        for (int i = 0; i < CHORDS; i++)
            add_chord(graph, side, i * (length / CHORDS), length / 2, 1.0F / CHORDS, histogram);
}
