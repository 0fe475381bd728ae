#include "tasks/edges/published/continuity.h"

#include "base/numeric.h"
#include "features/boundary.h"
#include "regions/sets.h"
#include "solve/trws.h"

#include <stdlib.h>

enum { HEADING_REACH = 8, MRF_SWEEPS = 20 };
static const float BREAK_COST = 0.3F;
/* The paper's B_min and T. Lengths, its L_min among them, are in pixels at 640 x 480. */
static const float LEAST_BELIEF = 0.35F, INNER_DROP = 0.05F;
static const float LEAST_LOOP = 300, LEAST_CHAIN = 100;
/* How far a belief moves to its loop's mean. The paper's 1 lets a loop carry a false edge. */
static const float LOOP_PULL = 0.3F;
static const float CHAIN_STRAIGHTNESS = 0.9F, CHAIN_GAIN = 0.15F;

/* Two boundaries at a junction, and the cosine of the turn from one onto the other. */
typedef struct {
    int first, second;
    float straightness;
} Joint;

typedef LIST(Joint) Joints;

/* Only those that turn by less than a right angle. */
static Joints find_joints(const SegmentGraph *graph, Arena *arena) {
    Joints joints = {0};
    for (int index = 0; index < graph->junction_count; index++) {
        const Junction *junction = &graph->junctions[index];
        float headings[4];
        for (int i = 0; i < junction->degree; i++) {
            headings[i] = side_heading(graph, junction->branches[i], HEADING_REACH);
            for (int k = 0; k < i; k++) {
                Joint joint = {junction->branches[k] / 2, junction->branches[i] / 2,
                               -cosf(headings[i] - headings[k])};
                if (joint.straightness > 0 && joint.first != joint.second)
                    PUSH(arena, joints, joint);
            }
        }
    }
    return joints;
}

void enforce_continuity(const SegmentGraph *graph, float *log_odds, Arena *scratch) {
    size_t count = graph->boundary_count;
    Joints joints = find_joints(graph, scratch);
    int *label_counts = NEW(scratch, int, count);
    float *unary = NEW_ZERO(scratch, float, 2 * count);
    for (size_t i = 0; i < count; i++) {
        label_counts[i] = 2;
        unary[2 * i] = log_odds[i];
    }
    MrfEdge *edges = NEW(scratch, MrfEdge, joints.count);
    float *costs = NEW_ZERO(scratch, float, 4 * joints.count);
    for (size_t i = 0; i < joints.count; i++) {
        Joint joint = joints.items[i];
        costs[4 * i + 1] = costs[4 * i + 2] = BREAK_COST * powf(joint.straightness, 4);
        edges[i] = (MrfEdge){joint.first, joint.second, costs + 4 * i};
    }
    Mrf mrf = {(int)count, label_counts, unary, joints.count, edges};
    const float *marginals = trws_solve(&mrf, MRF_SWEEPS, scratch).beliefs;
    for (size_t i = 0; i < count; i++)
        log_odds[i] = marginals[2 * i] - marginals[2 * i + 1];
}

/* The forest of the boundaries taken so far. Its nodes are the junctions, and last the frame. */
typedef struct {
    const SegmentGraph *graph;
    int32_t *groups;
    int *upward; /* each node's boundary towards its tree's root, or -1 */
    bool *on_loop, *node_on_loop;
    float *loop_means; /* the best of the loops through each boundary, or 0 */
    bool *hangs_inside;
} LoopSearch;

static int end_node(const SegmentGraph *graph, int boundary, int end) {
    int junction = graph->boundaries[boundary].ends[end];
    return junction >= 0 ? junction : graph->junction_count;
}

static int far_node(const SegmentGraph *graph, int boundary, int node) {
    return end_node(graph, boundary, 0) + end_node(graph, boundary, 1) - node;
}

/* Turns the path from `node` to its root round, and hangs `node` from `boundary`. */
static void rehang(LoopSearch *search, int node, int boundary) {
    for (int next = search->upward[node]; true; next = search->upward[node]) {
        search->upward[node] = boundary;
        if (next < 0)
            return;
        node = far_node(search->graph, next, node);
        boundary = next;
    }
}

/* The loop parts the regions in two, and its inside is the smaller part. */
static void mark_inner_boundaries(LoopSearch *search, int closing, Arena *scratch) {
    const SegmentGraph *graph = search->graph;
    int32_t *parts = sets_new(graph->segment_count, scratch);
    for (int i = 0; i < graph->boundary_count; i++)
        if (!search->on_loop[i])
            sets_join(parts, graph->boundaries[i].left, graph->boundaries[i].right);
    int32_t left = sets_root(parts, graph->boundaries[closing].left);
    size_t left_area = 0;
    for (int i = 0; i < graph->segment_count; i++)
        left_area += sets_root(parts, i) == left ? graph->segments[i].area : 0;
    bool left_is_inside = 2 * left_area < PIXELS(graph->map);
    for (int i = 0; i < graph->boundary_count; i++) {
        bool touches = search->node_on_loop[end_node(graph, i, 0)] ||
                       search->node_on_loop[end_node(graph, i, 1)];
        if (touches && !search->on_loop[i] &&
            (sets_root(parts, graph->boundaries[i].left) == left) == left_is_inside)
            search->hangs_inside[i] = true;
    }
}

static void close_loop(LoopSearch *search, int closing, const float *beliefs, Arena *scratch) {
    const SegmentGraph *graph = search->graph;
    ArenaMark mark = arena_mark(scratch);
    search->on_loop = NEW_ZERO(scratch, bool, graph->boundary_count);
    search->node_on_loop = NEW_ZERO(scratch, bool, graph->junction_count + 1);
    int node = end_node(graph, closing, 0);
    rehang(search, node, -1);
    float length = 0, sum = 0;
    for (int boundary = closing; boundary >= 0; boundary = search->upward[node]) {
        node = far_node(graph, boundary, node);
        search->on_loop[boundary] = true;
        search->node_on_loop[node] = node < graph->junction_count;
        length += (float)graph->boundaries[boundary].length;
        sum += (float)graph->boundaries[boundary].length * beliefs[boundary];
        if (graph->boundaries[boundary].ends[0] == END_CLOSED)
            break;
    }
    if (length >= LEAST_LOOP * graph_unit(graph)) {
        for (int i = 0; i < graph->boundary_count; i++)
            if (search->on_loop[i])
                search->loop_means[i] = MAX(search->loop_means[i], sum / length);
        mark_inner_boundaries(search, closing, scratch);
    }
    arena_rewind(scratch, mark);
}

static int by_falling_belief(const void *left, const void *right, void *context) {
    const float *beliefs = context;
    int32_t one = *(const int32_t *)left, other = *(const int32_t *)right;
    return beliefs[one] != beliefs[other] ? COMPARE(beliefs[other], beliefs[one])
                                          : COMPARE(one, other);
}

void enforce_loops(const SegmentGraph *graph, float *beliefs, Arena *scratch) {
    int count = graph->boundary_count, nodes = graph->junction_count + 1;
    LoopSearch search = {.graph = graph,
                         .groups = sets_new(nodes, scratch),
                         .upward = NEW(scratch, int, nodes),
                         .loop_means = NEW_ZERO(scratch, float, count),
                         .hangs_inside = NEW_ZERO(scratch, bool, count)};
    for (int i = 0; i < nodes; i++)
        search.upward[i] = -1;
    int32_t *order = sets_new(count, scratch);
    qsort_r(order, count, sizeof *order, by_falling_belief, beliefs);
    for (int i = 0; i < count && beliefs[order[i]] > LEAST_BELIEF; i++) {
        int first = end_node(graph, order[i], 0);
        if (sets_join(search.groups, first, end_node(graph, order[i], 1)))
            rehang(&search, first, order[i]);
        else
            close_loop(&search, order[i], beliefs, scratch);
    }
    for (int i = 0; i < count; i++) {
        if (search.loop_means[i] > 0)
            beliefs[i] += LOOP_PULL * (search.loop_means[i] - beliefs[i]);
        if (search.hangs_inside[i])
            beliefs[i] = MAX(beliefs[i] - INNER_DROP, beliefs[i] / 2);
    }
}

void enforce_long_edges(const SegmentGraph *graph, float *beliefs, Arena *scratch) {
    int count = graph->boundary_count;
    Joints joints = find_joints(graph, scratch);
    int32_t *chains = sets_new(count, scratch);
    for (size_t i = 0; i < joints.count; i++) {
        Joint joint = joints.items[i];
        if (joint.straightness > CHAIN_STRAIGHTNESS &&
            MIN(beliefs[joint.first], beliefs[joint.second]) > LEAST_BELIEF)
            sets_join(chains, joint.first, joint.second);
    }
    float *lengths = NEW_ZERO(scratch, float, sets_number(chains, count));
    for (int i = 0; i < count; i++)
        lengths[chains[i]] += (float)graph->boundaries[i].length;
    for (int i = 0; i < count; i++)
        if (lengths[chains[i]] >= LEAST_CHAIN * graph_unit(graph))
            beliefs[i] += CHAIN_GAIN * beliefs[i] * (1 - beliefs[i]);
}
