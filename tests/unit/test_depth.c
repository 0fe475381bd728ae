#include "unit.h"

#include "base/logarithm.h"
#include "features/surfaces.h"
#include "image/masked.h"
#include "image/resize.h"
#include "tasks/depth/anchors.h"
#include "tasks/depth/enlarge.h"
#include "tasks/depth/published/structure.h"

enum { WIDTH = 160, HEIGHT = 120, TILE = 20, TILES = (WIDTH / TILE) * (HEIGHT / TILE), WALLS = 5 };
static const Camera CAMERA = {110, 110, 79.5, 59.5, FOCAL_OPTION};

/* The alphas of a room seen a little askew: floor, ceiling, left, right and back. */
static const float ROOM[WALLS][3] = {
    {0, 1 / 1.4f, 0}, {0, -1 / 1.2f, 0}, {-0.49f, 0, 0.1f}, {0.44f, 0, -0.09f}, {0.05f, 0, 0.245f}};

static float inverse_depth(const float *alpha, float x, float y) {
    return (float)(alpha[0] * (x - CAMERA.cx) / CAMERA.fx + alpha[1] * (y - CAMERA.cy) / CAMERA.fy +
                   alpha[2]);
}

static int wall_at(float x, float y) {
    int nearest = 0;
    for (int wall = 1; wall < WALLS; wall++)
        if (inverse_depth(ROOM[wall], x, y) > inverse_depth(ROOM[nearest], x, y))
            nearest = wall;
    return nearest;
}

static int wall_of(const SegmentGraph *graph, int segment) {
    return graph->segments[segment].id / TILES;
}

/* The room cut into tiles, seen at every `spacing` pixels with 10% noise and some wild errors. */
static Evidence noisy_room(int spacing, Arena *arena) {
    LabelMap mask = label_map_new(arena, WIDTH, HEIGHT);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            mask.ids[y * WIDTH + x] =
                wall_at((float)x, (float)y) * TILES + y / TILE * (WIDTH / TILE) + x / TILE;
    Evidence evidence = {segment_graph(mask, -1, arena), CAMERA, .connection = true,
                         .coplanarity = true};
    const SegmentGraph *graph = &evidence.graph;
    LIST(DepthPoint) points = {0};
    Random random = {7};
    for (int y = spacing / 2; y < HEIGHT; y += spacing) {
        for (int x = spacing / 2; x < WIDTH; x += spacing) {
            int segment = graph_segment_at(graph, x, y);
            double noise = random_normal(&random) * (random_below(&random, 20) ? 0.1 : 0.5);
            float depth = expf((float)noise) / inverse_depth(ROOM[wall_of(graph, segment)], x, y);
            PUSH(arena, points, (DepthPoint){(float)x, (float)y, segment, depth, 10});
        }
    }
    float *connected = NEW(arena, float, graph->contact_count);
    float *coplanar = NEW(arena, float, graph->contact_count);
    for (int i = 0; i < graph->contact_count; i++) {
        Contact contact = graph->contacts[i];
        connected[i] = 0.9f;
        coplanar[i] =
            wall_of(graph, contact.first) == wall_of(graph, contact.second) ? 0.9f : 0.05f;
    }
    evidence.points = points.items;
    evidence.point_count = points.count;
    evidence.connected = connected;
    evidence.coplanar = coplanar;
    return evidence;
}

/* The mean over pixels of |alpha - true alpha| / |true alpha|: about the normals' error in radians.
 */
static double plane_error(const Evidence *evidence, Arena *arena) {
    Facets facets = structure_of_planes(evidence, arena);
    double sum = 0;
    for (int i = 0; i < facets.count; i++) {
        const float *truth = ROOM[wall_of(&evidence->graph, i)];
        double gap = 0, size = 0;
        for (int axis = 0; axis < 3; axis++) {
            gap += square(facets.alpha[i][axis] - truth[axis]);
            size += square(truth[axis]);
        }
        sum += sqrt(gap / size) * evidence->graph.segments[i].area;
    }
    return sum / (WIDTH * HEIGHT);
}

static void planes_recover_a_room_and_each_prior_helps(void **state) {
    Evidence evidence = noisy_room(3, *state);
    double with_both = plane_error(&evidence, *state);
    evidence.coplanarity = false;
    double connected = plane_error(&evidence, *state);
    evidence.connection = false;
    double alone = plane_error(&evidence, *state);
    for (int y = TILE / 2; y < HEIGHT; y += TILE) /* across the back wall */
        if (wall_at(60, (float)y) == WALLS - 1)
            PUSH(*state, evidence.lines, (Line){85, (float)y, 1, 0, 70});
    double lined = plane_error(&evidence, *state);

    assert_true(with_both < 0.05);
    assert_true(with_both < connected && connected < alone && lined < alone);
}

static double point_error(const Evidence *evidence, Arena *arena) {
    Plane logs = structure_of_points(evidence, arena);
    double sum = 0;
    for (size_t i = 0; i < evidence->point_count; i++) {
        DepthPoint point = evidence->points[i];
        const float *truth = ROOM[wall_of(&evidence->graph, point.segment)];
        sum += fabsf(logs.values[i] + logf(inverse_depth(truth, point.x, point.y)));
    }
    return sum / (double)evidence->point_count;
}

static void pointwise_priors_remove_noise(void **state) {
    Evidence evidence = noisy_room(SURFACE_PATCH_SIDE, *state);
    double with_priors = point_error(&evidence, *state);
    evidence.connection = evidence.coplanarity = false;
    double alone = point_error(&evidence, *state);

    assert_true(with_priors < alone / 2);
}

static void a_line_straightens_the_points_along_it(void **state) {
    Evidence evidence = noisy_room(SURFACE_PATCH_SIDE, *state);
    evidence.connection = evidence.coplanarity = false;
    int middle = 7 * (WIDTH / SURFACE_PATCH_SIDE) + 10;
    DepthPoint *points = NEW_COPY(*state, DepthPoint, evidence.points, evidence.point_count);
    float truth = -logf(inverse_depth(ROOM[WALLS - 1], points[middle].x, points[middle].y));
    points[middle].depth = 2 * expf(truth);
    evidence.points = points;
    assert_near(structure_of_points(&evidence, *state).values[middle], truth + M_LN2, 0.01);
    PUSH(*state, evidence.lines, (Line){85, 59.5f, 1, 0, 70});
    assert_near(structure_of_points(&evidence, *state).values[middle], truth, 0.15);
}

static void a_straight_edge_is_a_line_and_a_circle_is_not(void **state) {
    Plane grey = plane_new(*state, WIDTH, HEIGHT);
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            double past_edge = 0.8 * (x - 40) - 0.6 * (y - 60),
                   in_disc = 18 - hypot(x - 125, y - 40);
            grey.values[y * WIDTH + x] =
                (float)(50 + 80 * (CLAMP(past_edge + 0.5, 0, 1) + CLAMP(in_disc + 0.5, 0, 1)));
        }
    }
    LineList lines = lines_find(grey, 28, *state);
    assert_int_equal(lines.count, 1);
    Line line = lines.items[0];
    assert_near(0.8 * (line.x - 40) - 0.6 * (line.y - 60), 0, 0.3);
    assert_near(0.8 * line.along_x - 0.6 * line.along_y, 0, 0.01);
    assert_true(line.length > 130);
}

static void mirrored_features_are_exchanged_as_promised(void **state) {
    Image image = image_new(*state, 20, 100);
    Random random = {3};
    for (size_t i = 0; i < 3 * PIXELS(image); i++)
        image.rgb[i] = (uint8_t)random_bits(&random);
    image = patch_image(image, *state);
    Patches patches = patches_from_cells(filter_bank_pool(image, 4, false, *state), *state);
    Patches mirrored = patches_from_cells(
        filter_bank_pool(image_mirror(image, *state), PATCH_SIDE, false, *state), *state);
    PatchLayout layouts[] = {{3, 2, true, true}, {2, 1, false, true}};
    assert_int_equal(patch_dims(layouts[0]), 646);
    for (size_t k = 0; k < COUNT_OF(layouts); k++) {
        float features[646], twins[646];
        int mirror[646];
        patch_mirror(layouts[k], mirror);
        patch_features(patches, layouts[k], 1, 7, features);
        patch_features(mirrored, layouts[k], patches.columns - 2, 7, twins);
        for (int i = 0; i < patch_dims(layouts[k]); i++)
            assert_near(features[i], twins[mirror[i]], 1e-4);
    }
}

static void the_quick_logarithm_is_libms(void **state) {
    (void)state;
    for (int i = -5000; i <= 5000; i++) {
        float x = expf((float)i * fabsf((float)i) * 3e-6f);
        assert_near(quick_log(x), log((double)x), 3e-7 * fabs(log((double)x)));
    }
}

static void holes_do_not_leak_into_resized_depth(void **state) {
    float depths[] = {2, 0, 0, 0, 8, 0, 0, 0};
    MaskedDepth small = depth_resize_masked((Plane){4, 2, depths}, 2, 1, *state);
    assert_near(small.log_depth.values[0], log(4), 1e-6);
    assert_near(small.known.values[0], 0.5, 1e-6);
    assert_near(small.known.values[1], 0, 0);
}

/* A red wall at 2 m up to column 81, a blue one at 6 m beyond it, and sky in the top quarter. */
static DepthEstimate two_walls(Arena *arena, Query *query) {
    *query = (Query){image_new(arena, WIDTH, HEIGHT), WIDTH, HEIGHT, .camera = CAMERA};
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        memcpy(query->photo.rgb + 3 * i, i % WIDTH < 81 ? "\xc0\x20\x20" : "\x20\x20\xc0", 3);
    DepthEstimate estimate = {plane_new(arena, WIDTH / 2, HEIGHT / 2),
                              .sky = plane_new(arena, 1, 4)};
    for (size_t i = 0; i < PIXELS(estimate.log_depth); i++)
        estimate.log_depth.values[i] = logf(i % (WIDTH / 2) < 40 ? 2 : 6);
    memcpy(estimate.sky.values, (float[]){1, -1, -1, -1}, 4 * sizeof(float));
    return estimate;
}

static void enlarging_makes_up_no_depths_at_a_jump(void **state) {
    Query query;
    DepthEstimate estimate = two_walls(*state, &query);
    Plane depth = depth_enlarge(&estimate, &query, *state);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        if (i < WIDTH * HEIGHT / 4)
            assert_true(depth.values[i] == INFINITY);
        else
            assert_near(depth.values[i], i % WIDTH < 81 ? 2 : 6, 1e-4);
    }
}

/* The outline of a disc, in pixels outside it. */
static float outside_disc(double x, double y) {
    return (float)(hypot(x - 310, y - 230) - 150);
}

/* The estimate is 12.5 times smaller, and its disc is `error` pixels too wide. */
static DepthEstimate disc_before_wall(float error, bool is_visible, Arena *arena, Query *query) {
    *query = (Query){image_new(arena, 600, 450), 600, 450, .void_id = NO_VOID};
    for (int i = 0; i < 600 * 450; i++)
        memset(query->photo.rgb + 3 * i,
               is_visible && outside_disc(i % 600, floor(i / 600.)) < 0 ? 200 : 60, 3);
    DepthEstimate estimate = {plane_new(arena, 48, 36), .gap = plane_new(arena, 48, 36),
                              .side = plane_new(arena, 48, 36)};
    for (int i = 0; i < 48 * 36; i++) {
        float side =
            outside_disc(position_in(i % 48, 48, 600), position_in(floor(i / 48.), 36, 450));
        estimate.side.values[i] = side = (side - error) / 10;
        estimate.gap.values[i] = logf(3);
        estimate.log_depth.values[i] = logf(2) + logf(3) * (0.5F + side_share(side, logf(3)));
    }
    return estimate;
}

/* The farthest from the outline that a pixel is not of its side's depth. */
static float worst_stray(Plane depth) {
    float worst = 0;
    for (int i = 0; i < 600 * 450; i++) {
        float distance = outside_disc(i % 600, floor(i / 600.));
        if (fabsf(depth.values[i] - (distance < 0 ? 2 : 6)) > 1e-4)
            worst = fmaxf(worst, fabsf(distance));
    }
    return worst;
}

static void two_surfaces_meet_on_a_smooth_curve_or_on_the_colours_edge(void **state) {
    Query query;
    DepthEstimate estimate = disc_before_wall(0, false, *state, &query);
    assert_near(worst_stray(depth_enlarge(&estimate, &query, *state)), 0, 1);
    estimate = disc_before_wall(9, true, *state, &query);
    /* Within half a pixel of the guide, which is three times as coarse. */
    assert_near(worst_stray(depth_enlarge(&estimate, &query, *state)), 0, 1.6);
}

static void anchors_leave_no_halo_between_two_surfaces(void **state) {
    Query query;
    DepthEstimate estimate = disc_before_wall(0, false, *state, &query);
    query.anchors = (Anchor[]){{310, 100, 1}, {310, 360, 1}, {310, 60, 12}, {310, 400, 12}};
    query.anchor_count = 4;
    assert_true(anchors_apply(&query, *state, &estimate, &(Error){0}));
    Plane depth = depth_enlarge(&estimate, &query, *state);
    for (int y = 60; y <= 100; y++)
        if (abs(y - 80) > 1)
            assert_near(depth.values[y * 600 + 310] / depth.values[(y < 80 ? 60 : 100) * 600 + 310],
                        1, 0.05);
    assert_true(depth.values[78 * 600 + 310] > 10 * depth.values[82 * 600 + 310]);
}

static void the_quick_exponential_is_libms(void **state) {
    (void)state;
    for (int i = -8000; i <= 8000; i++)
        assert_near(quick_exp((float)i / 100) / exp(i / 100.), 1, abs(i) < 1200 ? 2e-6 : 1e-5);
}

static void anchors_move_their_own_surfaces_and_refuse_the_sky(void **state) {
    Query query;
    Error error;
    DepthEstimate estimate = two_walls(*state, &query);
    query.anchors = (Anchor[]){{60, 80, 1}, {100, 80, 9}, {10, 5, 3}};
    query.anchor_count = 3;
    assert_false(anchors_apply(&query, *state, &estimate, &error));
    assert_non_null(strstr(error.message, "sky"));
    query.anchor_count = 2;
    assert_true(anchors_apply(&query, *state, &estimate, &error));
    const float *row = depth_enlarge(&estimate, &query, *state).values + 80 * WIDTH;
    assert_near(row[60], 1, 0.01);
    assert_near(row[100], 9, 0.09);
    assert_true(row[78] < 1.3 && row[84] > 7.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(planes_recover_a_room_and_each_prior_helps),
        ARENA_TEST(pointwise_priors_remove_noise),
        ARENA_TEST(a_line_straightens_the_points_along_it),
        ARENA_TEST(a_straight_edge_is_a_line_and_a_circle_is_not),
        ARENA_TEST(mirrored_features_are_exchanged_as_promised),
        ARENA_TEST(two_surfaces_meet_on_a_smooth_curve_or_on_the_colours_edge),
        ARENA_TEST(anchors_leave_no_halo_between_two_surfaces),
        ARENA_TEST(the_quick_exponential_is_libms),
        ARENA_TEST(the_quick_logarithm_is_libms),
        ARENA_TEST(holes_do_not_leak_into_resized_depth),
        ARENA_TEST(enlarging_makes_up_no_depths_at_a_jump),
        ARENA_TEST(anchors_move_their_own_surfaces_and_refuse_the_sky),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
