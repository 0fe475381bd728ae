#include "tasks/order/published/paper.h"

#include "features/junction.h"
#include "tasks/order/pair_cues.h"
#include "tasks/order/published/junction_field.h"

typedef struct {
    PaperSetup setup;
    Linear boundaries, branches;
} PaperModel;

enum { PROPOSED_DIMS = BOUNDARY_DIMS + CONVEXITY_BINS };

int paper_boundary_dims(PaperSetup setup) {
    if (setup.method == PAPER_JA || setup.method == PAPER_PJF)
        return 0;
    return setup.method == PAPER_BF ? BOUNDARY_DIMS : PROPOSED_DIMS + setup.extended * SIDE_CUES;
}

int paper_branch_dims(PaperSetup setup) {
    if (setup.method < PAPER_PJF)
        return 0;
    return JUNCTION_DIMS + (setup.method == PAPER_PJF ? 0 : PROPOSED_DIMS);
}

/* PROPOSED_DIMS values for each side. */
static const float *describe_sides(const View *view, Arena *arena) {
    const SegmentGraph *graph = &view->graph;
    float *sides = NEW(arena, float, 2 * (size_t)graph->boundary_count * PROPOSED_DIMS);
    const BoundaryCues *cues = boundary_cues(graph, view->lab, (Plane){0}, arena);
    for (Side side = 0; side < 2 * graph->boundary_count; side++) {
        boundary_features(cues, side, sides + (size_t)side * PROPOSED_DIMS);
        boundary_convexity(graph, side, sides + (size_t)side * PROPOSED_DIMS + BOUNDARY_DIMS);
    }
    return sides;
}

static float *boundary_rows(const View *view, const float *sides, int dims, Arena *arena) {
    const SegmentGraph *graph = &view->graph;
    float *rows = NEW(arena, float, (size_t)graph->boundary_count *dims), *out = rows;
    const PairCues *cues = dims > PROPOSED_DIMS ? pair_cues(view, arena) : NULL;
    for (int i = 0; i < graph->boundary_count; i++) {
        const float *forward = sides + 2 * (size_t)i * PROPOSED_DIMS;
        for (int k = 0; k < MIN(dims, PROPOSED_DIMS); k++)
            *out++ = forward[k] - forward[PROPOSED_DIMS + k];
        int contact = graph->boundaries[i].contact;
        for (int k = 0; cues && k < SIDE_CUES; k++)
            *out++ = cues[contact].sides[0][k] - cues[contact].sides[1][k];
    }
    return rows;
}

static float *branch_rows(const View *view, const PaperRows *found, const float *sides, size_t dims,
                          Arena *arena) {
    const SegmentGraph *graph = &view->graph;
    float *rows = NEW(arena, float, 3 * dims * found->triple_count);
    Plane boundaries = boundary_image(graph, arena);
#pragma omp parallel for schedule(dynamic, 4)
    for (int i = 0; i < found->triple_count; i++) {
        const Junction *junction = &graph->junctions[found->triples[i]];
        float *out = rows + 3 * dims * i;
        junction_features(graph, junction, view->lab.channel[0], boundaries, dims, out);
        for (int k = 0; sides && k < 3; k++)
            memcpy(out + k * dims + JUNCTION_DIMS,
                   sides + (size_t)junction->branches[k] * PROPOSED_DIMS,
                   PROPOSED_DIMS * sizeof *sides);
    }
    return rows;
}

PaperRows paper_rows(PaperSetup setup, const View *view, Arena *arena) {
    const SegmentGraph *graph = &view->graph;
    int *triples = NEW(arena, int, graph->junction_count);
    PaperRows rows = {.triples = triples};
    for (int i = 0; i < graph->junction_count; i++)
        if (graph->junctions[i].degree == 3)
            triples[rows.triple_count++] = i;
    const float *sides = NULL;
    if (paper_boundary_dims(setup)) {
        sides = describe_sides(view, arena);
        rows.boundaries = boundary_rows(view, sides, paper_boundary_dims(setup), arena);
    }
    if (paper_branch_dims(setup))
        rows.branches = branch_rows(view, &rows, sides, paper_branch_dims(setup), arena);
    return rows;
}

static bool load_part(Section parent, const char *name, int dims, Linear *linear, Error *error) {
    Section section;
    return !dims || (section_find(parent, name, &section, error) &&
                     linear_load(section, dims, 1, linear, error));
}

bool paper_load(Section section, int variant, Arena *arena, const void **state, Error *error) {
    const char *features;
    if (!json_fields(section.json, error, "{s:{s:s}}", "features", "set", &features))
        return false;
    PaperModel *model = NEW_ZERO(arena, PaperModel, 1);
    model->setup = (PaperSetup){variant, strcmp(features, "paper") != 0};
    *state = model;
    return load_part(section, "boundaries", paper_boundary_dims(model->setup), &model->boundaries,
                     error) &&
           load_part(section, "branches", paper_branch_dims(model->setup), &model->branches, error);
}

/* For each contact, the mean score of its boundaries by length. It turns `rows` about. */
static float *classify_boundaries(const Linear *classifier, const SegmentGraph *graph, float *rows,
                                  Arena *arena) {
    size_t count = graph->boundary_count;
    float *forward = NEW(arena, float, count), *backward = NEW(arena, float, count);
    linear_predict(classifier, rows, count, forward);
    for (size_t i = 0; i < count * classifier->dims; i++)
        rows[i] = -rows[i];
    linear_predict(classifier, rows, count, backward);
    float *scores = NEW_ZERO(arena, float, graph->contact_count);
    for (size_t i = 0; i < count; i++) {
        const Boundary *boundary = &graph->boundaries[i];
        float share = (float)boundary->length / (float)graph->contacts[boundary->contact].length;
        scores[boundary->contact] += share * (forward[i] - backward[i]) / 2;
    }
    return scores;
}

static float *lean_to_smaller(const SegmentGraph *graph, Arena *arena) {
    float *scores = NEW(arena, float, graph->contact_count);
    for (int i = 0; i < graph->contact_count; i++) {
        float first = (float)graph->segments[graph->contacts[i].first].area;
        float second = (float)graph->segments[graph->contacts[i].second].area;
        scores[i] = 1e-6F * (second - first) / (second + first);
    }
    return scores;
}

/* Branch `front` has the front segment on its left, and the one before it on its right. */
static void vote_front(int front, float belief, Triple *triple) {
    triple->margins[front] = belief;
    triple->margins[(front + 2) % 3] = -belief;
}

/* After Palou and Salembier: the widest sector is in front, and a clean T is the surest. */
static void vote_by_angles(const SegmentGraph *graph, Triple *triple) {
    float sectors[3];
    junction_sectors(graph, triple->junction, sectors);
    int widest = 0;
    for (int i = 1; i < 3; i++)
        widest = sectors[i] > sectors[widest] ? i : widest;
    float narrowest = MIN(sectors[(widest + 1) % 3], sectors[(widest + 2) % 3]);
    double strain = square(sectors[widest] - M_PI) + square(narrowest - M_PI_2);
    vote_front(widest, (float)exp(-strain / (2 * square(M_PI / 6))), triple);
}

/* The branch that scores lowest lies behind, and the segment across from it is in front. */
static void vote_by_lowest(const float scores[3], Triple *triple) {
    int lowest = 0;
    for (int i = 1; i < 3; i++)
        lowest = scores[i] < scores[lowest] ? i : lowest;
    vote_front((lowest + 2) % 3,
               MIN(scores[(lowest + 1) % 3], scores[(lowest + 2) % 3]) - scores[lowest], triple);
}

static void vote_by_rank(const PaperModel *model, const SegmentGraph *graph, const float scores[3],
                         const float *contact_scores, Triple *triple) {
    const float junction_say = 0.25F;
    for (int i = 0; i < 3; i++) {
        Side side = triple->junction->branches[i];
        float margin = scores[i] - scores[(i + 1) % 3];
        float own = toward_left(side, contact_scores[side_boundary(graph, side)->contact]);
        triple->margins[i] = model->setup.extended ? own + junction_say * margin : margin;
    }
}

/* Where junctions contradict each other, the weaker beliefs are dropped. */
static void keep_strongest(const SegmentGraph *graph, const Triple *triples, int count,
                           float *scores, Arena *arena) {
    float *strongest = NEW_ZERO(arena, float, graph->contact_count);
    for (int i = 0; i < count; i++)
        for (int k = 0; k < 3; k++) {
            Side side = triples[i].junction->branches[k];
            int contact = side_boundary(graph, side)->contact;
            if (fabsf(triples[i].margins[k]) > strongest[contact]) {
                strongest[contact] = fabsf(triples[i].margins[k]);
                scores[contact] = toward_left(side, triples[i].margins[k]);
            }
        }
}

PairScores paper_scores(const void *state, const View *view, Arena *arena) {
    const PaperModel *model = state;
    const SegmentGraph *graph = &view->graph;
    PaperMethod method = model->setup.method;
    PaperRows rows = paper_rows(model->setup, view, arena);
    float *scores = rows.boundaries
                        ? classify_boundaries(&model->boundaries, graph, rows.boundaries, arena)
                        : lean_to_smaller(graph, arena);
    if (method == PAPER_BF || method == PAPER_PBF)
        return (PairScores){scores, scores};
    float *branches = NEW(arena, float, 3 * (size_t)rows.triple_count);
    if (rows.branches)
        linear_predict(&model->branches, rows.branches, 3 * (size_t)rows.triple_count, branches);
    Triple *triples = NEW_ZERO(arena, Triple, rows.triple_count);
    for (int i = 0; i < rows.triple_count; i++, branches += 3) {
        triples[i].junction = &graph->junctions[rows.triples[i]];
        if (method == PAPER_JA)
            vote_by_angles(graph, &triples[i]);
        else if (method == PAPER_PJF)
            vote_by_lowest(branches, &triples[i]);
        else
            vote_by_rank(model, graph, branches, scores, &triples[i]);
    }
    if (method == PAPER_GLOBAL)
        junction_field_solve(graph, triples, rows.triple_count, scores, arena);
    else
        keep_strongest(graph, triples, rows.triple_count, scores, arena);
    return (PairScores){scores, scores};
}
