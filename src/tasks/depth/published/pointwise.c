#include "features/surfaces.h"
#include "solve/l1.h"
#include "tasks/depth/published/structure.h"

/* Of each prior, against the features of one patch. */
static const float CONNECTION = 0.7f, COPLANARITY = 2, COLLINEARITY = 2, BOUND = 100;

typedef struct {
    const Evidence *evidence;
    int columns, rows;
    LIST(L1Term) terms;
    Arena *arena;
} Builder;

/* What turns a difference of inverse depths at a point into a weighted fractional error. */
static float leverage(const DepthPoint *point) {
    return point->confidence * point->depth;
}

static void add_features(Builder *builder, int index) {
    const DepthPoint *point = &builder->evidence->points[index];
    PUSH(builder->arena, builder->terms,
         (L1Term){1, {index}, {leverage(point)}, point->confidence, false});
    PUSH(builder->arena, builder->terms,
         (L1Term){1,
                  {index},
                  {BOUND * leverage(point)},
                  BOUND * point->confidence / STRUCTURE_DEPTH_LIMIT,
                  true});
}

/* The terms of a point and the one or two that follow it, `stride` apart. */
static void add_neighbours(Builder *builder, int index, int stride, int following) {
    const Evidence *evidence = builder->evidence;
    if (following < 1)
        return;
    const DepthPoint *first = &evidence->points[index], *second = first + stride;
    if (evidence->connection) {
        float weight =
            CONNECTION * sqrtf(leverage(first) * leverage(second)) *
            evidence_chance(evidence, evidence->connected, first->segment, second->segment);
        PUSH(builder->arena, builder->terms,
             (L1Term){
                 .count = 2, .unknowns = {index, index + stride}, .factors = {weight, -weight}});
    }
    if (evidence->coplanarity && following >= 2) {
        float weight =
            COPLANARITY * leverage(second) *
            evidence_chance(evidence, evidence->coplanar, first->segment, second->segment) *
            evidence_chance(evidence, evidence->coplanar, second->segment, second[stride].segment);
        PUSH(builder->arena, builder->terms,
             (L1Term){.count = 3,
                      .unknowns = {index, index + stride, index + 2 * stride},
                      .factors = {weight, -2 * weight, weight}});
    }
}

/* Where a line crosses three successive columns of points, or rows if it is steep, its inverse
 * depth is interpolated between the two points on either side. */
static void add_line(Builder *builder, Line line) {
    const Evidence *evidence = builder->evidence;
    bool steep = fabsf(line.along_y) > fabsf(line.along_x);
    int lanes = steep ? builder->columns : builder->rows;
    int stops = steep ? builder->rows : builder->columns;
    int lane_stride = steep ? 1 : builder->columns, stop_stride = steep ? builder->columns : 1;
    float middle = ((steep ? line.y : line.x) + 0.5f) / SURFACE_PATCH_SIDE - 0.5f;
    float middle_lane = ((steep ? line.x : line.y) + 0.5f) / SURFACE_PATCH_SIDE - 0.5f;
    float slope = steep ? line.along_x / line.along_y : line.along_y / line.along_x;
    float reach =
        fabsf(steep ? line.along_y : line.along_x) * line.length / (2 * SURFACE_PATCH_SIDE);
    int last = MIN((int)(middle + reach), stops - 1);
    for (int first = MAX((int)ceilf(middle - reach), 0); first + 2 <= last; first++) {
        L1Term term = {.count = 6};
        const DepthPoint *nearest[3];
        for (int i = 0; i < 3; i++) {
            float lane = middle_lane + slope * ((float)(first + i) - middle);
            int before = CLAMP((int)lane, 0, lanes - 2);
            float past = lane - (float)before, factor = i == 1 ? -2 : 1;
            term.unknowns[2 * i] = (first + i) * stop_stride + before * lane_stride;
            term.unknowns[2 * i + 1] = term.unknowns[2 * i] + lane_stride;
            term.factors[2 * i] = factor * (1 - past);
            term.factors[2 * i + 1] = factor * past;
            nearest[i] = &evidence->points[term.unknowns[2 * i + (past > 0.5f)]];
        }
        float weight = COLLINEARITY * leverage(nearest[1]) *
                       evidence_chance(evidence, evidence->connected, nearest[0]->segment,
                                       nearest[2]->segment);
        for (int i = 0; i < term.count; i++)
            term.factors[i] *= weight;
        PUSH(builder->arena, builder->terms, term);
    }
}

Plane structure_of_points(const Evidence *evidence, Arena *arena) {
    Plane logs = plane_new(arena, evidence->graph.map.width / SURFACE_PATCH_SIDE,
                           evidence->graph.map.height / SURFACE_PATCH_SIDE);
    ArenaMark mark = arena_mark(arena);
    Builder builder = {evidence, logs.width, logs.height, .arena = arena};
    for (int y = 0, i = 0; y < logs.height; y++) {
        for (int x = 0; x < logs.width; x++, i++) {
            add_features(&builder, i);
            add_neighbours(&builder, i, 1, logs.width - 1 - x);
            add_neighbours(&builder, i, logs.width, logs.height - 1 - y);
        }
    }
    for (size_t i = 0; i < evidence->lines.count; i++)
        add_line(&builder, evidence->lines.items[i]);
    const double *inverse = l1_solve(builder.terms.items, builder.terms.count, (int)PIXELS(logs),
                                     STRUCTURE_TOLERANCE, arena);
    for (size_t i = 0; i < PIXELS(logs); i++)
        logs.values[i] = -logf(MAX((float)inverse[i], 1 / DEPTH_FARTHEST));
    arena_rewind(arena, mark);
    return logs;
}
