/* Sequential tree-reweighted message passing (Kolmogorov 2006). It seeks the labels that minimise
 *
 *     sum_nodes unary[node][label] + sum_edges costs[label of first][label of second]
 *
 * and proves a lower bound that never falls from one sweep to the next. It is exact on a chain, and
 * whenever the bound meets the energy. */
#pragma once

#include "base/arena.h"

/* Two different nodes, in either order. A pair may have several edges, and edges may share costs.
 */
typedef struct {
    int first, second;
    const float *costs; /* labels of first x labels of second; finite */
} MrfEdge;

typedef struct {
    int node_count;
    const int *label_counts; /* of each node, at least 1 */
    const float *unary;      /* the nodes' costs, end to end; finite */
    size_t edge_count;
    const MrfEdge *edges;
} Mrf;

/* The arena owns the arrays. */
typedef struct {
    int *labels; /* the best that any sweep found */
    /* Laid out as `unary`: each label's cost with all incoming messages, less the node's least. */
    float *beliefs;
    double energy, lower_bound;
    int sweeps;
} MrfSolution;

/* Stops early once the bound meets the energy, or stalls. 30 sweeps are usually plenty. */
MrfSolution trws_solve(const Mrf *mrf, int most_sweeps, Arena *arena);

double mrf_energy(const Mrf *mrf, const int *labels);
