#include "drawn.h"
#include "regions/covering.h"
#include "regions/sets.h"
#include "tasks/edges/enlarge.h"
#include "tasks/edges/hierarchy.h"
#include "tasks/edges/published/continuity.h"

static Plane random_relief(int width, int height, Random *random, Arena *arena) {
    Plane relief = plane_new(arena, width, height);
    for (size_t i = 0; i < PIXELS(relief); i++)
        relief.values[i] = (float)random_between(random, 0, 1);
    return relief;
}

static int count_pieces(LabelMap map, Arena *arena) {
    int32_t *pieces = sets_new(PIXELS(map), arena);
    for (int32_t i = 0; i < (int32_t)PIXELS(map); i++) {
        if (i % map.width && map.ids[i] == map.ids[i - 1])
            sets_join(pieces, i, i - 1);
        if (i >= map.width && map.ids[i] == map.ids[i - map.width])
            sets_join(pieces, i, i - map.width);
    }
    return sets_number(pieces, PIXELS(map));
}

static bool is_minimum(Plane relief, int x, int y) {
    const float *here = relief.values + (ptrdiff_t)y * relief.width + x;
    return (!x || *here < here[-1]) && (x + 1 == relief.width || *here < here[1]) &&
           (!y || *here < here[-relief.width]) &&
           (y + 1 == relief.height || *here < here[relief.width]);
}

static void watershed_has_one_connected_basin_for_each_minimum(void **state) {
    Random random = {1};
    for (int trial = 0; trial < 30; trial++) {
        Plane relief = random_relief(1 + trial, 1 + trial * 7 % 11, &random, *state);
        Regions basins = watershed(relief, *state);
        int minima = 0;
        for (int i = 0; i < (int)PIXELS(relief); i++)
            minima += is_minimum(relief, i % relief.width, i / relief.width);
        assert_int_equal(basins.count, minima);
        assert_int_equal(count_pieces(basins.map, *state), minima);
    }
    assert_int_equal(watershed((Plane){4, 3, (float[12]){0}}, *state).count, 1);
}

/* The lowest mean of the borders between two groups, by trying all pairs. */
static float cheapest_union(Adjacency adjacency, int32_t *groups, Arena *arena) {
    size_t count = adjacency.region_count;
    float *lengths = NEW_ZERO(arena, float, count *count);
    float *sums = NEW_ZERO(arena, float, count *count), least = INFINITY;
    for (int i = 0; i < adjacency.border_count; i++) {
        Border border = adjacency.borders[i];
        IdPair pair = pair_sorted(sets_root(groups, border.regions.first),
                                  sets_root(groups, border.regions.second));
        lengths[pair.first * count + pair.second] += border.length;
        sums[pair.first * count + pair.second] += border.length * border.value;
    }
    for (size_t i = 0; i < count * count; i++)
        if (lengths[i] > 0 && i / count != i % count)
            least = fminf(least, sums[i] / lengths[i]);
    return least;
}

static void merging_is_average_linkage(void **state) {
    Random random = {2};
    for (int trial = 0; trial < 10; trial++) {
        Plane relief = random_relief(16, 12, &random, *state);
        Regions basins = watershed(relief, *state);
        Outlines outlines = region_outlines(basins.map, *state);
        Adjacency adjacency =
            region_adjacency(basins, &outlines, border_heights(&outlines, relief, *state), *state);
        Dendrogram dendrogram = merge_regions(adjacency, 1, *state);
        assert_int_equal(dendrogram.merge_count, basins.count - 1);
        int32_t *groups = sets_new(basins.count, *state);
        for (int i = 0; i < dendrogram.merge_count; i++) {
            Merge merge = dendrogram.merges[i];
            assert_near(merge.level, cheapest_union(adjacency, groups, *state), 1e-5);
            assert_true(sets_join(groups, merge.regions.first, merge.regions.second));
        }
    }
}

static void segments_are_bounded_however_strong_the_borders(void **state) {
    Plane noise = random_relief(160, 120, &(Random){3}, *state);
    assert_int_equal(oversegment(noise, 0, 50, *state).count, 50);
    Regions basins = watershed(noise, *state);
    Outlines outlines = region_outlines(basins.map, *state);
    float *certain = NEW(*state, float, outlines.borders.pairs.count);
    for (size_t i = 0; i < outlines.borders.pairs.count; i++)
        certain[i] = 1;
    Hierarchy hierarchy = hierarchy_new(basins, outlines, certain, *state);
    int count;
    LabelMap segments = edge_segments(&hierarchy, 0, *state, &count);
    assert_true(basins.count > 3000);
    assert_in_range(count, 2, 708);
    assert_int_equal(count_pieces(segments, *state), count);
}

static void enlarging_straightens_a_staircase(void **state) {
    LabelMap small = drawn_mask("abbbbb aabbbb aaabbb aaaabb aaaaab aaaaaa", 1, *state);
    LabelMap large = edge_segments_enlarge(small, 60, 60, *state);
    for (int y = 10; y < 45; y++) {
        assert_int_equal(large.ids[y * 60 + y + 3], 'a');
        assert_int_equal(large.ids[y * 60 + y + 7], 'b');
    }
}

static void covering_weighs_overlaps_by_area_and_leaves_out_void(void **state) {
    LabelMap truth = drawn_mask("aaab aaab ....", 1, *state);
    LabelMap guess = drawn_mask("xxyy xxyy xxyy", 1, *state);
    assert_near(segment_covering(truth, DRAWN_VOID, guess, *state), (6 * 4 / 6.0 + 2 * 2 / 4.0) / 8,
                1e-12);
    assert_near(segment_covering(truth, -1, truth, *state), 1, 1e-12);
    assert_true(isnan(segment_covering(drawn_mask("....", 1, *state), DRAWN_VOID,
                                       drawn_mask("xxyy", 1, *state), *state)));
}

static int boundary_between(const SegmentGraph *graph, const char *ids) {
    int contact = graph_find_contact(graph, graph_find_segment(graph, ids[0]),
                                     graph_find_segment(graph, ids[1]));
    assert_true(contact >= 0);
    return graph->contacts[contact].first_boundary;
}

static float *filled(int count, float value, Arena *arena) {
    float *values = NEW(arena, float, count);
    for (int i = 0; i < count; i++)
        values[i] = value;
    return values;
}

static void a_loop_lifts_its_weak_side_and_lowers_what_is_inside(void **state) {
    SegmentGraph graph =
        segment_graph(drawn_mask("oooopp oabopp oabopp oooopp", 20, *state), -1, *state);
    float *beliefs = filled(graph.boundary_count, 0.1F, *state);
    beliefs[boundary_between(&graph, "ao")] = 0.9F;
    beliefs[boundary_between(&graph, "bo")] = 0.4F;
    enforce_loops(&graph, beliefs, *state);
    assert_true(beliefs[boundary_between(&graph, "bo")] > 0.45F);
    assert_true(beliefs[boundary_between(&graph, "ab")] < 0.09F);
    assert_near(beliefs[boundary_between(&graph, "op")], 0.1F, 0);
}

static void a_straight_line_carries_its_doubtful_piece(void **state) {
    SegmentGraph graph = segment_graph(drawn_mask("aabbcc dddddd", 20, *state), -1, *state);
    int middle = boundary_between(&graph, "bd"), branch = boundary_between(&graph, "ab");
    float *log_odds = filled(graph.boundary_count, 3, *state);
    log_odds[middle] = log_odds[branch] = -0.2F;
    enforce_continuity(&graph, log_odds, *state);
    assert_true(log_odds[middle] > 0);
    assert_near(log_odds[branch], -0.2, 1e-4);

    graph = segment_graph(
        drawn_mask("aabbcc dddddd dddddd dddddd dddddd dddddd dddddd dddddd dddddd dddddd", 20,
                   *state),
        -1, *state);
    float *beliefs = filled(graph.boundary_count, 0.5F, *state);
    enforce_long_edges(&graph, beliefs, *state);
    assert_true(beliefs[middle] > beliefs[branch]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(watershed_has_one_connected_basin_for_each_minimum),
        ARENA_TEST(merging_is_average_linkage),
        ARENA_TEST(segments_are_bounded_however_strong_the_borders),
        ARENA_TEST(enlarging_straightens_a_staircase),
        ARENA_TEST(covering_weighs_overlaps_by_area_and_leaves_out_void),
        ARENA_TEST(a_loop_lifts_its_weak_side_and_lowers_what_is_inside),
        ARENA_TEST(a_straight_line_carries_its_doubtful_piece),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
