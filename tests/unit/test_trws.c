#include "unit.h"

#include "solve/trws.h"

enum { NODES = 7, MOST_LABELS = 4 };

static float *random_costs(Random *random, int count, Arena *arena) {
    float *costs = NEW(arena, float, count);
    for (int i = 0; i < count; i++)
        costs[i] = (float)random_between(random, -1, 1);
    return costs;
}

/* A chain, with edges pointing either way, and `extra` edges anywhere. */
static Mrf random_mrf(uint64_t seed, int extra, Arena *arena) {
    Random random = {seed};
    int *counts = NEW(arena, int, NODES), edge_count = NODES - 1 + extra;
    for (int node = 0; node < NODES; node++)
        counts[node] = 1 + (int)random_below(&random, MOST_LABELS);
    MrfEdge *edges = NEW(arena, MrfEdge, edge_count);
    for (int i = 0; i < edge_count; i++) {
        int one = i % NODES,
            other = (one + 1 + (i < NODES - 1 ? 0 : (int)random_below(&random, NODES - 1))) % NODES;
        const float *costs = random_costs(&random, counts[one] * counts[other], arena);
        edges[i] =
            random_below(&random, 2) ? (MrfEdge){one, other, costs} : (MrfEdge){other, one, costs};
    }
    return (Mrf){NODES, counts, random_costs(&random, NODES * MOST_LABELS, arena), edge_count,
                 edges};
}

static double least_energy(const Mrf *mrf) {
    int labels[NODES] = {0};
    double least = INFINITY;
    for (int node = 0; node < NODES;) {
        least = fmin(least, mrf_energy(mrf, labels));
        for (node = 0; node < NODES && ++labels[node] == mrf->label_counts[node]; node++)
            labels[node] = 0;
    }
    return least;
}

static void chains_are_solved_in_one_sweep(void **state) {
    for (int seed = 0; seed < 50; seed++) {
        Mrf mrf = random_mrf(seed, 0, *state);
        MrfSolution solution = trws_solve(&mrf, 30, *state);
        assert_near(solution.energy, least_energy(&mrf), 1e-9);
        assert_near(solution.lower_bound, solution.energy, 1e-9);
        assert_int_equal(solution.sweeps, 1);
        assert_near(solution.beliefs[solution.labels[0]], 0, 0);
    }
}

static void loopy_graphs_are_bracketed_and_mostly_solved(void **state) {
    int optimal = 0;
    for (int seed = 0; seed < 200; seed++) {
        Mrf mrf = random_mrf(seed, 8, *state);
        MrfSolution solution = trws_solve(&mrf, 50, *state);
        double least = least_energy(&mrf);
        assert_true(solution.lower_bound <= least + 1e-9);
        assert_near(solution.energy, mrf_energy(&mrf, solution.labels), 0);
        optimal += solution.energy <= least + 1e-9;
    }
    assert_true(optimal >= 170);
}

static void the_bound_never_falls(void **state) {
    int rises = 0;
    for (int seed = 0; seed < 50; seed++) {
        Mrf mrf = random_mrf(seed, 14, *state);
        double before = trws_solve(&mrf, 1, *state).lower_bound;
        for (int sweeps = 2; sweeps <= 12; sweeps++) {
            double bound = trws_solve(&mrf, sweeps, *state).lower_bound;
            assert_true(bound >= before - 1e-9);
            rises += bound > before + 1e-6;
            before = bound;
        }
    }
    assert_true(rises > 100);
}

static void graphs_without_edges_or_nodes(void **state) {
    Mrf lone = {2, (int[]){2, 3}, (float[]){1, 0, 5, 7, 2}, 0, NULL};
    MrfSolution solution = trws_solve(&lone, 5, *state);
    assert_memory_equal(solution.labels, ((int[]){1, 2}), 2 * sizeof(int));
    assert_near(solution.energy, 2, 0);
    assert_near(solution.beliefs[3], 5, 0);
    assert_near(trws_solve(&(Mrf){0}, 5, *state).energy, 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(chains_are_solved_in_one_sweep),
        ARENA_TEST(loopy_graphs_are_bracketed_and_mostly_solved),
        ARENA_TEST(the_bound_never_falls),
        ARENA_TEST(graphs_without_edges_or_nodes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
