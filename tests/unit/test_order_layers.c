#include "drawn.h"
#include "tasks/order/layers.h"
#include "tasks/order/published/junction_field.h"

static const float *random_scores(const SegmentGraph *graph, Random *random, Arena *arena) {
    float *scores = NEW(arena, float, graph->contact_count);
    for (int i = 0; i < graph->contact_count; i++)
        scores[i] = random_below(random, 10) ? (float)random_normal(random) : 0;
    return scores;
}

static double overruled(const SegmentGraph *graph, const float *scores, const double *places) {
    double sum = 0;
    for (int i = 0; i < graph->contact_count; i++)
        sum +=
            first_in_front(&graph->contacts[i], places) != (scores[i] > 0) ? fabsf(scores[i]) : 0;
    return sum;
}

static void a_cycle_loses_its_weakest_relation(void **state) {
    SegmentGraph graph = segment_graph(drawn_mask("aa bc", 1, *state), DRAWN_VOID, *state);
    const float scores[] = {3, -1, 2}; /* a before b, c before a, b before c */
    const double *places = sorter_run(sorter_new(&graph, *state), scores, SORT_DROP_WEAKEST);
    int count, wanted[] = {0, 1, 2};
    assert_memory_equal(assign_layers(&graph, places, scores, NULL, *state, &count), wanted,
                        sizeof wanted);
    assert_int_equal(count, 3);
}

static void consistent_scores_are_all_kept(void **state) {
    Random random = {2};
    for (int trial = 0; trial < 100; trial++) {
        SegmentGraph graph = segment_graph(random_mask(&random, *state), DRAWN_VOID, *state);
        float *scores = NEW(*state, float, graph.contact_count);
        for (int i = 0; i < graph.contact_count; i++)
            scores[i] = (float)COMPARE(hash_mix(trial, graph.contacts[i].first),
                                       hash_mix(trial, graph.contacts[i].second)) *
                        (float)random_between(&random, 0.1, 5);
        assert_near(
            overruled(&graph, scores, sorter_run(sorter_new(&graph, *state), scores, trial % 2)), 0,
            0);
    }
}

static void layers_agree_with_the_order_and_leave_no_gap(void **state) {
    Random random = {3};
    for (int trial = 0; trial < 200; trial++) {
        arena_reset(*state);
        SegmentGraph graph = segment_graph(random_mask(&random, *state), DRAWN_VOID, *state);
        const float *scores = random_scores(&graph, &random, *state);
        Sorter *sorter = sorter_new(&graph, *state);
        double rough = overruled(&graph, scores, sorter_run(sorter, scores, SORT_DROP_WEAKEST));
        const double *places = sorter_run(sorter, scores, SORT_POLISH);
        assert_true(overruled(&graph, scores, places) <= rough + 1e-6);
        int count;
        const int *layers = assign_layers(&graph, places, scores, NULL, *state, &count);
        for (int i = 0; i < graph.contact_count; i++) {
            Contact contact = graph.contacts[i];
            assert_int_equal(COMPARE(layers[contact.second], layers[contact.first]),
                             first_in_front(&contact, places) ? 1 : -1);
        }
        int unused = count;
        bool *used = NEW_ZERO(*state, bool, count);
        for (int i = 0; i < graph.segment_count; i++) {
            assert_in_range(layers[i], 0, count - 1);
            unused -= !used[layers[i]];
            used[layers[i]] = true;
        }
        assert_int_equal(unused, 0);
    }
}

/* The least that any order overrules, by dynamic programming over the sets that come first. */
static double least_overruled(const SegmentGraph *graph, const float *scores, Arena *arena) {
    unsigned sets = 1U << graph->segment_count;
    double *least = NEW_ZERO(arena, double, sets);
    for (unsigned set = 1; set < sets; set++) {
        least[set] = INFINITY;
        for (int last = 0; last < graph->segment_count; last++) {
            if (!(set >> last & 1))
                continue;
            double cost = least[set ^ 1U << last];
            for (int i = 0; i < graph->contact_count; i++) {
                Contact contact = graph->contacts[i];
                if (last == (scores[i] > 0 ? contact.first : contact.second) &&
                    set >> contact_other(&contact, last) & 1)
                    cost += fabsf(scores[i]);
            }
            least[set] = fmin(least[set], cost);
        }
    }
    return least[sets - 1];
}

static void the_search_comes_close_to_the_best_order(void **state) {
    Random random = {4};
    SegmentGraph graph =
        segment_graph(drawn_mask("aabbcc deeffg dhhiig", 1, *state), DRAWN_VOID, *state);
    Sorter *sorter = sorter_new(&graph, *state);
    double found = 0, best = 0;
    for (int trial = 0; trial < 100; trial++) {
        const float *scores = random_scores(&graph, &random, *state);
        found += overruled(&graph, scores, sorter_run(sorter, scores, SORT_POLISH));
        best += least_overruled(&graph, scores, *state);
    }
    assert_true(best > 0 && found >= best - 1e-6 && found < 1.15 * best);
}

static void a_sure_junction_overrules_a_doubtful_one(void **state) {
    SegmentGraph graph = segment_graph(drawn_mask("cccc aabb dddd", 1, *state), DRAWN_VOID, *state);
    int disputed = graph_find_contact(&graph, 0, 1);
    assert_int_equal(graph.junction_count, 2);
    for (int sure = 0; sure < 2; sure++) {
        Triple triples[2];
        for (int i = 0; i < 2; i++) {
            triples[i].junction = &graph.junctions[i];
            for (int k = 0; k < 3; k++) {
                Side side = graph.junctions[i].branches[k];
                float claim = (i == sure ? 3.0F : 1.0F) * (i ? -1.0F : 1.0F);
                triples[i].margins[k] =
                    toward_left(side, side_boundary(&graph, side)->contact == disputed ? claim : 2);
            }
        }
        float *scores = NEW_ZERO(*state, float, graph.contact_count);
        junction_field_solve(&graph, triples, 2, scores, *state);
        for (int i = 0; i < graph.contact_count; i++)
            assert_near(scores[i], i != disputed ? 2 : sure ? -1 : 1, 1e-6);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_cycle_loses_its_weakest_relation),
        ARENA_TEST(consistent_scores_are_all_kept),
        ARENA_TEST(layers_agree_with_the_order_and_leave_no_gap),
        ARENA_TEST(the_search_comes_close_to_the_best_order),
        ARENA_TEST(a_sure_junction_overrules_a_doubtful_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
