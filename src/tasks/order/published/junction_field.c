#include "tasks/order/published/junction_field.h"

#include "base/numeric.h"
#include "solve/trws.h"

const int8_t ORDERING_RANKS[ORDERINGS][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                             {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};

enum { PENALTY = 100, MOST_SWEEPS = 30 };

/* The costs between two junctions that meet one contact at the given branches, with the same
 * segment on the left of both or not. */
typedef struct {
    float costs[3][3][2][ORDERINGS * ORDERINGS];
} Penalties;

static const Penalties *penalties_new(Arena *arena) {
    Penalties *penalties = NEW(arena, Penalties, 1);
    for (int branch = 0; branch < 3; branch++)
        for (int other = 0; other < 3; other++)
            for (int i = 0; i < ORDERINGS * ORDERINGS; i++) {
                bool alike =
                    ordering_sign(i / ORDERINGS, branch) == ordering_sign(i % ORDERINGS, other);
                penalties->costs[branch][other][true][i] = alike ? 0 : PENALTY;
                penalties->costs[branch][other][false][i] = alike ? PENALTY : 0;
            }
    return penalties;
}

typedef struct {
    bool met;
    int node, branch;
    Side side;
} Link;

/* A chain links all the junctions along a contact, so its several boundaries agree too. */
static Mrf field_new(const SegmentGraph *graph, const Triple *triples, int count, Arena *arena) {
    const Penalties *penalties = penalties_new(arena);
    int *label_counts = NEW(arena, int, count);
    float *unary = NEW_ZERO(arena, float, (size_t)count *ORDERINGS);
    MrfEdge *edges = NEW(arena, MrfEdge, 3 * (size_t)count);
    size_t edge_count = 0;
    Link *latest = NEW_ZERO(arena, Link, graph->contact_count);
    for (int node = 0; node < count; node++) {
        label_counts[node] = ORDERINGS;
        for (int branch = 0; branch < 3; branch++) {
            for (int ordering = 0; ordering < ORDERINGS; ordering++)
                unary[node * ORDERINGS + ordering] -=
                    (float)ordering_sign(ordering, branch) * triples[node].margins[branch];
            Side side = triples[node].junction->branches[branch];
            Link *last = &latest[side_boundary(graph, side)->contact];
            if (last->met)
                edges[edge_count++] =
                    (MrfEdge){last->node, node,
                              penalties->costs[last->branch][branch][last->side % 2 == side % 2]};
            *last = (Link){true, node, branch, side};
        }
    }
    return (Mrf){count, label_counts, unary, edge_count, edges};
}

void junction_field_solve(const SegmentGraph *graph, const Triple *triples, int count,
                          float *scores, Arena *arena) {
    const float least_belief = 0.01F; /* of a relation that the field chose against its margins */
    Mrf field = field_new(graph, triples, count, arena);
    const int *labels = trws_solve(&field, MOST_SWEEPS, arena).labels;
    float *votes = NEW_ZERO(arena, float, graph->contact_count);
    float *margins = NEW_ZERO(arena, float, graph->contact_count);
    for (int node = 0; node < count; node++)
        for (int branch = 0; branch < 3; branch++) {
            Side side = triples[node].junction->branches[branch];
            int contact = side_boundary(graph, side)->contact;
            votes[contact] += toward_left(side, (float)ordering_sign(labels[node], branch));
            margins[contact] += toward_left(side, triples[node].margins[branch]);
        }
    for (int i = 0; i < graph->contact_count; i++)
        if (votes[i] != 0)
            scores[i] = copysignf(fmaxf(margins[i] / votes[i], least_belief), votes[i]);
}
