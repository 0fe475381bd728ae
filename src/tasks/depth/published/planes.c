#include "features/surfaces.h"
#include "solve/l1.h"
#include "tasks/depth/published/structure.h"

/* Of each prior, for each patch side of contact or line, against the features of one patch. */
static const float CONNECTION = 2, COPLANARITY = 1, COLLINEARITY = 1;
static const float BOUND = 100;     /* against all of a superpixel's features */
static const float LINE_MARGIN = 2; /* pixels from a line, at which its superpixels are read */
enum { LEAST_RUN = 3 };

typedef struct {
    int points;
    float depth, deepest, confidence; /* the first and last are means */
} Summary;

typedef struct {
    const Evidence *evidence;
    Summary *summaries;
    LIST(L1Term) terms;
    Arena *arena;
} Builder;

static Summary *summarise(const Evidence *evidence, Arena *arena) {
    Summary *summaries = NEW_ZERO(arena, Summary, evidence->graph.segment_count);
    for (size_t i = 0; i < evidence->point_count; i++) {
        DepthPoint point = evidence->points[i];
        Summary *summary = &summaries[point.segment];
        summary->points++;
        summary->depth += (point.depth - summary->depth) / (float)summary->points;
        summary->confidence += (point.confidence - summary->confidence) / (float)summary->points;
        summary->deepest = MAX(summary->deepest, point.depth);
    }
    return summaries;
}

/* A plane's unknowns are its inverse depth at its segment's centre, and its slopes a pixel. Unlike
 * alpha, they are well conditioned whatever the lens. */
static void add_inverse_depth(L1Term *term, const Builder *builder, int segment, float x, float y,
                              float factor) {
    const Segment *shape = &builder->evidence->graph.segments[segment];
    float offsets[3] = {x - shape->centre_x, y - shape->centre_y, 1};
    for (int i = 0; i < 3; i++, term->count++) {
        term->unknowns[term->count] = 3 * segment + i;
        term->factors[term->count] = factor * offsets[i];
    }
}

static float patches_in(const Segment *segment) {
    return (float)segment->area / (SURFACE_PATCH_SIDE * SURFACE_PATCH_SIDE);
}

static void add_features(Builder *builder) {
    const Evidence *evidence = builder->evidence;
    for (size_t i = 0; i < evidence->point_count; i++) {
        DepthPoint point = evidence->points[i];
        L1Term term = {.target = point.confidence *
                                 patches_in(&evidence->graph.segments[point.segment]) /
                                 (float)builder->summaries[point.segment].points};
        add_inverse_depth(&term, builder, point.segment, point.x, point.y,
                          term.target * point.depth);
        PUSH(builder->arena, builder->terms, term);
    }
}

/* A plane that is in front at the corners of a segment's box is so all over it. */
static void add_bounds(Builder *builder) {
    const SegmentGraph *graph = &builder->evidence->graph;
    for (int i = 0; i < 4 * graph->segment_count; i++) {
        const Segment *segment = &graph->segments[i / 4];
        const Summary *summary = &builder->summaries[i / 4];
        float weight = BOUND * summary->confidence * patches_in(segment);
        L1Term term = {.target = weight / STRUCTURE_DEPTH_LIMIT, .is_bound = true};
        add_inverse_depth(
            &term, builder, i / 4, (float)(i & 1 ? segment->right : segment->left) - 0.5f,
            (float)(i & 2 ? segment->bottom : segment->top) - 0.5f, weight * summary->deepest);
        PUSH(builder->arena, builder->terms, term);
    }
}

/* Asks that two planes agree at a point. `weight` is in patches. */
static void add_agreement(Builder *builder, int a, int b, float x, float y, float weight) {
    const Summary *first = &builder->summaries[a], *second = &builder->summaries[b];
    weight *= sqrtf(first->depth * first->confidence) * sqrtf(second->depth * second->confidence);
    L1Term term = {0};
    add_inverse_depth(&term, builder, a, x, y, weight);
    add_inverse_depth(&term, builder, b, x, y, -weight);
    PUSH(builder->arena, builder->terms, term);
}

static Corner contact_corner(const SegmentGraph *graph, const Contact *contact, int step) {
    const Boundary *boundary = &graph->boundaries[contact->first_boundary];
    for (; step > boundary->length; boundary++)
        step -= boundary->length;
    return boundary->corners[step];
}

static void add_contact(Builder *builder, int index) {
    const Evidence *evidence = builder->evidence;
    const Contact *contact = &evidence->graph.contacts[index];
    float sides = (float)contact->length / SURFACE_PATCH_SIDE;
    int points = 1 + (sides > 0.75f) + (int)(sides / 6);
    for (int i = 0; evidence->connection && i < points; i++) {
        Corner at =
            contact_corner(&evidence->graph, contact, (2 * i + 1) * contact->length / (2 * points));
        add_agreement(builder, contact->first, contact->second, (float)at.x - 0.5f,
                      (float)at.y - 0.5f,
                      CONNECTION * evidence->connected[index] * sides / (float)points);
    }
    for (int i = 0; evidence->coplanarity && i < 2; i++) {
        const Segment *segment = &evidence->graph.segments[i ? contact->second : contact->first];
        add_agreement(builder, contact->first, contact->second, segment->centre_x,
                      segment->centre_y, COPLANARITY * evidence->coplanar[index] * sides / 2);
    }
}

/* A stretch of a line's side that lies in one segment. */
typedef struct {
    int segment, length;
    float x, y; /* its middle */
} Run;

static void add_runs(Builder *builder, Run a, Run b) {
    const Evidence *evidence = builder->evidence;
    float weight = COLLINEARITY * sqrtf((float)(a.length * b.length)) / SURFACE_PATCH_SIDE *
                   evidence_chance(evidence, evidence->connected, a.segment, b.segment);
    add_agreement(builder, a.segment, b.segment, a.x, a.y, weight / 2);
    add_agreement(builder, a.segment, b.segment, b.x, b.y, weight / 2);
}

/* The two sides are kept apart, since the line may be where one surface hides another. */
static void add_line_side(Builder *builder, Line line, float beside) {
    int steps = (int)line.length;
    float x = line.x - line.along_x * line.length / 2 - line.along_y * beside;
    float y = line.y - line.along_y * line.length / 2 + line.along_x * beside;
    Run before = {.segment = NO_SEGMENT}, run = before;
    for (int step = 0; step <= steps; step++, x += line.along_x, y += line.along_y) {
        int segment = step < steps ? graph_segment_at(&builder->evidence->graph, (int)lroundf(x),
                                                      (int)lroundf(y))
                                   : NO_SEGMENT;
        if (segment == run.segment) {
            run =
                (Run){segment, run.length + 1, run.x + line.along_x / 2, run.y + line.along_y / 2};
            continue;
        }
        if (run.segment != NO_SEGMENT && run.length >= LEAST_RUN) {
            if (before.segment != NO_SEGMENT && before.segment != run.segment)
                add_runs(builder, before, run);
            before = run;
        }
        run = (Run){segment, 1, x, y};
    }
}

Facets structure_of_planes(const Evidence *evidence, Arena *arena) {
    const SegmentGraph *graph = &evidence->graph;
    Facets facets = {graph->map, graph->segment_count,
                     arena_alloc(arena, graph->segment_count, sizeof *facets.alpha)};
    ArenaMark mark = arena_mark(arena);
    Builder builder = {evidence, summarise(evidence, arena), .arena = arena};
    add_features(&builder);
    add_bounds(&builder);
    for (int i = 0; i < graph->contact_count; i++)
        add_contact(&builder, i);
    for (size_t i = 0; i < 2 * evidence->lines.count; i++)
        add_line_side(&builder, evidence->lines.items[i / 2], i % 2 ? LINE_MARGIN : -LINE_MARGIN);
    const double *solved = l1_solve(builder.terms.items, builder.terms.count, 3 * facets.count,
                                    STRUCTURE_TOLERANCE, arena);
    Camera camera = evidence->camera;
    for (int i = 0; i < facets.count; i++, solved += 3) {
        facets.alpha[i][0] = (float)(solved[0] * camera.fx);
        facets.alpha[i][1] = (float)(solved[1] * camera.fy);
        facets.alpha[i][2] =
            (float)(solved[2] + solved[0] * (camera.cx - graph->segments[i].centre_x) +
                    solved[1] * (camera.cy - graph->segments[i].centre_y));
    }
    arena_rewind(arena, mark);
    return facets;
}
