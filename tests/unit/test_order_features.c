#include "drawn.h"
#include "features/junction.h"
#include "image/draw.h"
#include "image/orient.h"
#include "image/resize.h"
#include "tasks/order/pair_cues.h"
#include "tasks/order/published/paper.h"
#include "train/order/warp.h"

static View *view_of(LabelMap mask, Arena *arena) {
    Image photo = image_new(arena, mask.width, mask.height);
    for (size_t i = 0; i < 3 * PIXELS(photo); i++)
        photo.rgb[i] = (uint8_t)hash_mix(mask.ids[i / 3], i % 3);
    return view_new(photo, (Mask){mask, DRAWN_VOID, MASK_GIVEN}, arena);
}

/* Segment 1 is a disc in segment 0. */
static LabelMap disc(double centre_y, Arena *arena) {
    LabelMap mask = label_map_new(arena, 160, 120);
    for (int y = 0; y < mask.height; y++)
        for (int x = 0; x < mask.width; x++)
            mask.ids[y * mask.width + x] = hypot(x - 79.5, y - centre_y) < 50;
    return mask;
}

static double mean_convexity_angle(const SegmentGraph *graph, Side side) {
    float histogram[CONVEXITY_BINS];
    boundary_convexity(graph, side, histogram);
    double mean = 0, sum = 0;
    for (int i = 0; i < CONVEXITY_BINS; i++) {
        mean += histogram[i] * ((i + 0.5) * 2 * M_PI / CONVEXITY_BINS - M_PI);
        sum += histogram[i];
    }
    assert_near(sum, 1, 1e-5);
    return mean;
}

/* From one end of a half circle, its points lie on average at 45 degrees to the diameter. */
static void convexity_is_signed_for_open_and_closed_boundaries(void **state) {
    for (int closed = 0; closed < 2; closed++) {
        SegmentGraph graph = segment_graph(disc(closed ? 59.5 : -0.5, *state), DRAWN_VOID, *state);
        assert_int_equal(graph.boundaries[0].ends[0], closed ? END_CLOSED : END_FRAME);
        assert_near(mean_convexity_angle(&graph, 0), -M_PI / 4, 0.05);
        assert_near(mean_convexity_angle(&graph, 1), M_PI / 4, 0.05);
    }
}

static void a_t_junction_has_one_straight_and_two_right_angles(void **state) {
    const char *const drawings[] = {"aa bc", "ab ac", "bc aa", "ba ca"};
    for (size_t i = 0; i < COUNT_OF(drawings); i++) {
        SegmentGraph graph = segment_graph(drawn_mask(drawings[i], 20, *state), DRAWN_VOID, *state);
        float sectors[3];
        junction_sectors(&graph, graph.junctions, sectors);
        for (int k = 0; k < 3; k++)
            assert_near(sectors[k], side_left(&graph, graph.junctions->branches[k]) ? M_PI_2 : M_PI,
                        1e-5);
    }
}

static void junction_features_turn_with_the_junction(void **state) {
    float features[2][3][JUNCTION_DIMS];
    int stems[2] = {0};
    for (int i = 0; i < 2; i++) {
        SegmentGraph graph =
            segment_graph(drawn_mask(i ? "ba ca" : "aa bc", 200, *state), DRAWN_VOID, *state);
        Plane lines = boundary_image(&graph, *state);
        junction_features(&graph, graph.junctions, lines, lines, JUNCTION_DIMS, features[i][0]);
        while (side_boundary(&graph, graph.junctions->branches[stems[i]])->left == 0)
            stems[i]++;
    }
    double along = 0, across = 0;
    for (int k = 0; k < JUNCTION_DIMS; k++) {
        along += square(features[0][stems[0]][k] - features[1][stems[1]][k]);
        across += square(features[0][stems[0]][k] - features[1][(stems[1] + 1) % 3][k]);
    }
    assert_true(along < 0.05 && across > 1);
}

static void two_plain_colours_gain_one_bit(void **state) {
    const View *view = view_of(drawn_mask("ab", 8, *state), *state);
    const RegionColour *colours = region_colours(&view->graph, view->lab, *state);
    assert_near(region_entropy_gain(&colours[0], &colours[1]), M_LN2, 1e-5);
    assert_near(region_entropy_gain(&colours[0], &colours[0]), 0, 1e-5);
}

static void hulls_fit_their_segments(void **state) {
    SegmentGraph drawn = segment_graph(drawn_mask("a... a... aaaa", 1, *state), DRAWN_VOID, *state);
    assert_near(segment_hulls(&drawn, *state)->area, 9, 0);
    Random random = {5};
    for (int trial = 0; trial < 100; trial++) {
        SegmentGraph graph = segment_graph(random_mask(&random, *state), DRAWN_VOID, *state);
        const Hull *hulls = segment_hulls(&graph, *state);
        for (int y = 0; y < graph.map.height; y++)
            for (int x = 0; x < graph.map.width; x++) {
                int index = graph_segment_at(&graph, x, y);
                if (index == NO_SEGMENT)
                    continue;
                Segment segment = graph.segments[index];
                assert_true(hull_depth(&hulls[index], x + 0.5F, y + 0.5F) > 0.499);
                assert_true(hull_depth(&hulls[index], segment.right + 0.5F, y) < 0);
                assert_true(hulls[index].area <=
                            (segment.right - segment.left) * (segment.bottom - segment.top));
            }
    }
}

static void assert_finite(const float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        assert_true(isfinite(values[i]));
}

static void every_feature_of_any_mask_is_finite(void **state) {
    Random random = {6};
    PaperSetup setup = {PAPER_GLOBAL, true};
    for (int trial = 0; trial < 40; trial++) {
        arena_reset(*state);
        const View *view = view_of(random_mask(&random, *state), *state);
        size_t contacts = view->graph.contact_count;
        assert_finite(pair_rows(view, pair_cues(view, *state), 0, (int)contacts, *state),
                      2 * contacts * PAIR_DIMS);
        PaperRows rows = paper_rows(setup, view, *state);
        assert_finite(rows.boundaries,
                      (size_t)view->graph.boundary_count * paper_boundary_dims(setup));
        assert_finite(rows.branches, 3 * (size_t)rows.triple_count * paper_branch_dims(setup));
    }
}

static void pair_cues_hardly_change_in_a_mirror(void **state) {
    LabelMap mask = drawn_mask("aaaaaaaa abbbbaaa abbcccca addcccca dddddcca dddddddd", 40, *state);
    const View *view = view_of(mask, *state);
    const PairCues *cues = pair_cues(view, *state);
    const PairCues *mirrored =
        pair_cues(view_of(label_map_orient(mask, ORIENTATION_MIRRORED, *state), *state), *state);
    int changed = 0;
    for (int i = 0; i < view->graph.contact_count; i++)
        for (int k = 0; k < SIDE_CUES; k++)
            changed += fabsf(cues[i].sides[0][k] - mirrored[i].sides[0][k]) > 0.07;
    assert_in_range(changed, 0, view->graph.contact_count * SIDE_CUES / 50);
}

static void a_warped_view_keeps_each_pairs_label(void **state) {
    LabelMap mask = drawn_mask("zzbb. zccb. zcckk zzkkk", 24, *state);
    View *view = view_of(mask, *state);
    const SegmentGraph *graph = &view->graph;
    Label *labels = NEW(*state, Label, graph->contact_count);
    for (int i = 0; i < graph->contact_count; i++)
        labels[i] = (Label){(float)(10 * graph->contacts[i].first + graph->contacts[i].second), 1};
    Example plain = {view, labels, {.photo = image_filled(*state, 40, 32, (Rgb){9, 9, 9})}};
    Random random = {4};
    for (int trial = 0; trial < 20; trial++) {
        Example warped = example_warped(&plain, &random, *state);
        const SegmentGraph *bent = &warped.view->graph;
        assert_memory_not_equal(bent->map.ids, graph->map.ids, PIXELS(mask) * sizeof *mask.ids);
        assert_int_equal(bent->map.ids[mask.width - 1], NO_SEGMENT);
        assert_int_equal(bent->map.ids[0], graph->map.ids[0]);
        assert_int_equal(bent->contact_count, graph->contact_count);
        for (int i = 0; i < bent->contact_count; i++)
            assert_near(warped.labels[i].first_in_front,
                        10 * bent->contacts[i].first + bent->contacts[i].second, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(convexity_is_signed_for_open_and_closed_boundaries),
        ARENA_TEST(a_t_junction_has_one_straight_and_two_right_angles),
        ARENA_TEST(junction_features_turn_with_the_junction),
        ARENA_TEST(two_plain_colours_gain_one_bit),
        ARENA_TEST(hulls_fit_their_segments),
        ARENA_TEST(every_feature_of_any_mask_is_finite),
        ARENA_TEST(pair_cues_hardly_change_in_a_mirror),
        ARENA_TEST(a_warped_view_keeps_each_pairs_label),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
