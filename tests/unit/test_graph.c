#include "drawn.h"

static SegmentGraph drawn(const char *text, Arena *arena) {
    return segment_graph(drawn_mask(text, 1, arena), DRAWN_VOID, arena);
}

static void assert_counts(SegmentGraph graph, int segments, int contacts, int boundaries,
                          int junctions) {
    assert_int_equal(graph.segment_count, segments);
    assert_int_equal(graph.contact_count, contacts);
    assert_int_equal(graph.boundary_count, boundaries);
    assert_int_equal(graph.junction_count, junctions);
}

static void three_segments_meet_clockwise(void **state) {
    SegmentGraph graph = drawn("aaaa bbcc bbcc", *state);
    assert_counts(graph, 3, 3, 3, 1);
    const Junction *junction = graph.junctions;
    assert_true(junction->degree == 3 && junction->corner.x == 2 && junction->corner.y == 1);
    for (int i = 0; i < 3; i++) {
        assert_int_equal(graph.segments[side_left(&graph, junction->branches[i])].id, "acb"[i]);
        assert_int_equal(side_start(&graph, side_reversed(junction->branches[i])), END_FRAME);
    }
}

static void four_segments_meet_at_a_corner(void **state) {
    SegmentGraph graph = drawn("ab cd", *state);
    assert_counts(graph, 4, 4, 4, 1);
    assert_int_equal(graph.junctions[0].degree, 4);
    assert_int_equal(graph_find_contact(&graph, 0, 3), -1);
}

static void an_enclosed_segment_has_a_closed_boundary(void **state) {
    SegmentGraph graph = drawn("aaaa abba aaaa", *state);
    assert_counts(graph, 2, 1, 1, 0);
    assert_int_equal(graph.boundaries[0].length, 6);
    assert_int_equal(graph.boundaries[0].ends[1], END_CLOSED);
    assert_int_equal(graph.segments[0].perimeter, 20);
    assert_near(graph.segments[1].centre_x, 1.5, 0);
}

static void boundaries_end_at_void(void **state) {
    SegmentGraph graph = drawn(".... aabb aabb", *state);
    assert_counts(graph, 2, 1, 1, 0);
    assert_int_equal(graph.boundaries[0].ends[0], END_FRAME);
    assert_int_equal(graph.boundaries[0].ends[1], END_VOID);
    assert_counts(drawn("ab c.", *state), 3, 2, 2, 0);
    assert_counts(drawn(".", *state), 0, 0, 0, 0);
}

static void pieces_share_one_contact(void **state) {
    SegmentGraph graph = drawn("aba aba", *state);
    assert_counts(graph, 2, 1, 2, 0);
    assert_int_equal(graph.contacts[0].length, 4);
}

static void a_diagonal_touch_is_no_junction(void **state) {
    assert_counts(drawn("ab ca", *state), 3, 2, 2, 0);
    assert_counts(drawn("ab ba", *state), 2, 1, 2, 0);
}

static void only_narrow_gaps_close(void **state) {
    LabelMap mask = drawn_mask("aa..bb...c. aa..bb...c. ........... ddddddddd..", 1, *state);
    LabelMap wanted = drawn_mask("aaabbb...c. aaabbb...c. aaabbb..... ddddddddd..", 1, *state);
    assert_memory_equal(mask_close_gaps(mask, DRAWN_VOID, 2, *state).ids, wanted.ids,
                        PIXELS(mask) * sizeof *mask.ids);
}

static void check_boundaries(const SegmentGraph *graph, Arena *arena) {
    size_t width = (size_t)graph->map.width;
    uint8_t *walked = NEW_ZERO(arena, uint8_t, 2 * PIXELS(graph->map));
    for (int i = 0; i < graph->boundary_count; i++) {
        const Boundary *boundary = &graph->boundaries[i];
        assert_int_equal(graph_find_contact(graph, boundary->right, boundary->left),
                         boundary->contact);
        for (int step = 0; step < boundary->length; step++) {
            size_t left, right;
            boundary_pixels(graph, boundary, step, &left, &right);
            assert_int_equal(graph->map.ids[left], boundary->left);
            assert_int_equal(graph->map.ids[right], boundary->right);
            walked[2 * MAX(left, right) + (MAX(left, right) - MIN(left, right) == width)]++;
        }
    }
    for (int y = 0; y < graph->map.height; y++)
        for (int x = 0; x < graph->map.width; x++)
            for (int up = 0; up < 2; up++) {
                int own = graph_segment_at(graph, x, y);
                int other = graph_segment_at(graph, x - !up, y - up);
                assert_int_equal(walked[2 * (y * width + x) + up],
                                 own >= 0 && other >= 0 && own != other);
            }
}

static void check_junctions(const SegmentGraph *graph) {
    int wanted = 0;
    for (int y = 1; y < graph->map.height; y++)
        for (int x = 1; x < graph->map.width; x++) {
            int a = graph_segment_at(graph, x - 1, y - 1), b = graph_segment_at(graph, x, y - 1);
            int c = graph_segment_at(graph, x - 1, y), d = graph_segment_at(graph, x, y);
            int cuts = (a != b) + (b != d) + (d != c) + (c != a);
            wanted += MIN(MIN(a, b), MIN(c, d)) >= 0 && cuts >= 3 && a != d && b != c;
        }
    assert_int_equal(graph->junction_count, wanted);
    for (int i = 0; i < graph->junction_count; i++) {
        const Junction *junction = &graph->junctions[i];
        for (int k = 0; k < junction->degree; k++) {
            assert_int_equal(side_start(graph, junction->branches[k]), i);
            assert_int_equal(side_right(graph, junction->branches[k]),
                             side_left(graph, junction->branches[(k + 1) % junction->degree]));
        }
    }
}

static void any_mask_is_traced_exactly_once(void **state) {
    Random random = {1};
    for (int trial = 0; trial < 300; trial++) {
        arena_reset(*state);
        LabelMap mask = random_mask(&random, *state);
        SegmentGraph graph = segment_graph(mask, DRAWN_VOID, *state);
        for (size_t i = 0; i < PIXELS(mask); i++)
            assert_int_equal(graph.map.ids[i], graph_find_segment(&graph, mask.ids[i]));
        check_boundaries(&graph, *state);
        check_junctions(&graph);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(three_segments_meet_clockwise),
        ARENA_TEST(four_segments_meet_at_a_corner),
        ARENA_TEST(an_enclosed_segment_has_a_closed_boundary),
        ARENA_TEST(boundaries_end_at_void),
        ARENA_TEST(pieces_share_one_contact),
        ARENA_TEST(a_diagonal_touch_is_no_junction),
        ARENA_TEST(only_narrow_gaps_close),
        ARENA_TEST(any_mask_is_traced_exactly_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
