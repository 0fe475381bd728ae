#include "solve/trws.h"

#include "base/numeric.h"

#include <string.h>

/* An edge as one of its nodes sees it. */
typedef struct {
    int other;
    const float *costs; /* [own * own_stride + other's * other_stride] */
    int own_stride, other_stride;
    double *incoming, *outgoing;
} Arc;

typedef struct {
    const Mrf *mrf;
    size_t *first_label, *first_arc; /* of each node, and one past the last */
    Arc *arcs;
    double *belief, *offer; /* room for any node's labels */
} Passing;

static size_t *label_starts(const Mrf *mrf, Arena *arena) {
    size_t *starts = NEW_ZERO(arena, size_t, mrf->node_count + 1);
    for (int node = 0; node < mrf->node_count; node++)
        starts[node + 1] = starts[node] + mrf->label_counts[node];
    return starts;
}

static Passing passing_new(const Mrf *mrf, Arena *arena) {
    size_t *first_arc = NEW_ZERO(arena, size_t, mrf->node_count + 2), message_cells = 0;
    for (size_t i = 0; i < mrf->edge_count; i++) {
        const MrfEdge *edge = &mrf->edges[i];
        first_arc[edge->first + 2]++;
        first_arc[edge->second + 2]++;
        message_cells += mrf->label_counts[edge->first] + mrf->label_counts[edge->second];
    }
    int most_labels = 0;
    for (int node = 0; node < mrf->node_count; node++) {
        first_arc[node + 2] += first_arc[node + 1];
        most_labels = MAX(most_labels, mrf->label_counts[node]);
    }
    Arc *arcs = NEW(arena, Arc, 2 * mrf->edge_count);
    double *to_first = NEW_ZERO(arena, double, message_cells);
    for (size_t i = 0; i < mrf->edge_count; i++) {
        MrfEdge edge = mrf->edges[i];
        int columns = mrf->label_counts[edge.second];
        double *to_second = to_first + mrf->label_counts[edge.first];
        arcs[first_arc[edge.first + 1]++] =
            (Arc){edge.second, edge.costs, columns, 1, to_first, to_second};
        arcs[first_arc[edge.second + 1]++] =
            (Arc){edge.first, edge.costs, 1, columns, to_second, to_first};
        to_first = to_second + columns;
    }
    return (Passing){mrf,  label_starts(mrf, arena),        first_arc,
                     arcs, NEW(arena, double, most_labels), NEW(arena, double, most_labels)};
}

static int least_label(const double *costs, int count) {
    int least = 0;
    for (int label = 1; label < count; label++)
        least = costs[label] < costs[least] ? label : least;
    return least;
}

static double subtract_least(double *costs, int count) {
    double least = costs[least_label(costs, count)];
    for (int label = 0; label < count; label++)
        costs[label] -= least;
    return least;
}

/* A node's costs with its messages. Given `labels`, earlier nodes count as settled on theirs. */
static void gather(const Passing *passing, int node, const int *labels) {
    int count = passing->mrf->label_counts[node];
    for (int label = 0; label < count; label++)
        passing->belief[label] = passing->mrf->unary[passing->first_label[node] + label];
    for (size_t i = passing->first_arc[node]; i < passing->first_arc[node + 1]; i++) {
        const Arc *arc = &passing->arcs[i];
        bool settled = labels && arc->other < node;
        const float *costs = arc->costs + (settled ? labels[arc->other] * arc->other_stride : 0);
        for (int label = 0; label < count; label++)
            passing->belief[label] +=
                settled ? costs[label * arc->own_stride] : arc->incoming[label];
    }
}

/* Returns the constant taken out of the message. */
static double send(const Passing *passing, const Arc *arc, int count, double part) {
    for (int label = 0; label < count; label++)
        passing->offer[label] = part * passing->belief[label] - arc->incoming[label];
    int other_count = passing->mrf->label_counts[arc->other];
    for (int other = 0; other < other_count; other++) {
        const float *costs = arc->costs + other * arc->other_stride;
        double least = INFINITY;
        for (int label = 0; label < count; label++) {
            double cost = passing->offer[label] + costs[label * arc->own_stride];
            least = MIN(least, cost);
        }
        arc->outgoing[other] = least;
    }
    return subtract_least(arc->outgoing, other_count);
}

/* One pass along the monotonic chains. What it takes out of beliefs and messages adds up to the
 * least energies of the chains, which is the lower bound. */
static double sweep(const Passing *passing, bool forward) {
    double bound = 0;
    int nodes = passing->mrf->node_count;
    for (int step = 0; step < nodes; step++) {
        int node = forward ? step : nodes - 1 - step, count = passing->mrf->label_counts[node];
        const Arc *first = passing->arcs + passing->first_arc[node];
        int degree = (int)(passing->first_arc[node + 1] - passing->first_arc[node]), later = 0;
        for (int i = 0; i < degree; i++)
            later += first[i].other > node;
        gather(passing, node, NULL);
        bound += subtract_least(passing->belief, count);
        for (int i = 0; i < degree; i++) {
            if ((first[i].other > node) == forward)
                bound += send(passing, &first[i], count, 1.0 / MAX(later, degree - later));
        }
    }
    return bound;
}

double mrf_energy(const Mrf *mrf, const int *labels) {
    double energy = 0;
    const float *unary = mrf->unary;
    for (int node = 0; node < mrf->node_count; unary += mrf->label_counts[node++])
        energy += unary[labels[node]];
    for (size_t i = 0; i < mrf->edge_count; i++) {
        MrfEdge edge = mrf->edges[i];
        energy +=
            edge.costs[labels[edge.first] * mrf->label_counts[edge.second] + labels[edge.second]];
    }
    return energy;
}

MrfSolution trws_solve(const Mrf *mrf, int most_sweeps, Arena *arena) {
    int nodes = mrf->node_count;
    Passing passing = passing_new(mrf, arena);
    MrfSolution solution = {NEW(arena, int, nodes), NEW(arena, float, passing.first_label[nodes]),
                            INFINITY, -INFINITY, 0};
    int *labels = NEW(arena, int, nodes);
    for (bool done = false; !done;) {
        sweep(&passing, true);
        double bound = sweep(&passing, false), tolerance = 1e-7 * (1 + fabs(bound));
        for (int node = 0; node < nodes; node++) {
            gather(&passing, node, labels);
            labels[node] = least_label(passing.belief, mrf->label_counts[node]);
        }
        double energy = mrf_energy(mrf, labels);
        if (energy < solution.energy || !solution.sweeps) {
            solution.energy = energy;
            memcpy(solution.labels, labels, nodes * sizeof *labels);
        }
        done = ++solution.sweeps >= most_sweeps || solution.energy - bound <= tolerance ||
               bound - solution.lower_bound <= tolerance / 100;
        solution.lower_bound = bound;
    }
    for (int node = 0; node < nodes; node++) {
        gather(&passing, node, NULL);
        subtract_least(passing.belief, mrf->label_counts[node]);
        for (int label = 0; label < mrf->label_counts[node]; label++)
            solution.beliefs[passing.first_label[node] + label] = (float)passing.belief[label];
    }
    return solution;
}
