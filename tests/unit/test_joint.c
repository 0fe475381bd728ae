/* The joint depth method's geometry, on scenes whose answers are known. */
#include "unit.h"

#include "tasks/depth/light/refine.h"
#include "train/depth/light/popup.h"

enum { WIDTH = 320, HEIGHT = 240 };
static const Camera CAMERA = {260, 260, 159.5, 119.5, FOCAL_NOTES};

/* The inside of a box whose faces are ruled along its axes. */
static Plane ruled_box(double pitch, double yaw, Arena *arena) {
    static const double REACH[3] = {2, 1.3, 2.5};
    Plane grey = plane_new(arena, WIDTH, HEIGHT);
    for (int y = 0, i = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++, i++) {
            double right = (x - CAMERA.cx) / CAMERA.fx, down = (y - CAMERA.cy) / CAMERA.fy;
            double ahead = cos(pitch) - down * sin(pitch), distance = INFINITY;
            double ray[3] = {right * cos(yaw) - ahead * sin(yaw), down * cos(pitch) + sin(pitch),
                             right * sin(yaw) + ahead * cos(yaw)};
            int face = 0;
            for (int axis = 0; axis < 3; axis++)
                if (REACH[axis] / fabs(ray[axis]) < distance)
                    distance = REACH[axis] / fabs(ray[axis]), face = axis;
            double rules = 0;
            for (int axis = 0; axis < 3; axis++)
                rules += axis == face ? 0 : tanh(6 * sin(6 * distance * ray[axis]));
            grey.values[i] = (float)(128 + 40 * rules);
        }
    return grey;
}

static void vanishing_points_give_the_cameras_angles(void **state) {
    Random random = {1};
    for (int trial = 0; trial < 5; trial++) {
        double pitch = random_between(&random, -0.25, 0.4), yaw = random_between(&random, 0.2, 1.3);
        LineCells lines;
        Vanishing frame =
            vanishing_find(ruled_box(pitch, yaw, *state), CELL, CAMERA, *state, &lines);
        assert_near(frame.pitch, pitch, 0.025);
        assert_near(frame.yaw, yaw, 0.025);
        assert_near(frame.roll, 0, 0.02);
    }
}

static void without_lines_the_camera_is_level(void **state) {
    Plane flat = {WIDTH, HEIGHT, NEW_ZERO(*state, float, WIDTH *HEIGHT)};
    LineCells lines;
    Vanishing frame = vanishing_find(flat, CELL, CAMERA, *state, &lines);
    assert_near(frame.pitch, 0, 1e-6);
    assert_near(frame.support, 0, 0);
}

static void regions_stand_on_the_ground_or_behind_what_does(void **state) {
    static const char PICTURE[] = "ssssssss"
                                  "sshhssss"
                                  "wwwwwwww"
                                  "wwwwwpww"
                                  "gggggpgg"
                                  "gggggpgg"
                                  "gggggggg"
                                  "gggggggg";
    LabelMap segments = label_map_new(*state, 8, 8);
    float ground[64], sky[64], depth[64];
    for (int i = 0; i < 64; i++) {
        segments.ids[i] = (unsigned char)PICTURE[i];
        ground[i] = PICTURE[i] == 'g', sky[i] = PICTURE[i] == 's', depth[i] = NAN;
    }
    popup_depth(segments, ground, sky, 3 / 8.0f, *state, depth);
    double wall = depth[2 * 8], post = depth[3 * 8 + 5], hill = depth[1 * 8 + 2];
    assert_near(expf(depth[4 * 8] - depth[7 * 8]), 4.5 / 1.5, 1e-4);
    assert_near(exp(wall - post), 3, 1e-4);
    assert_near(depth[2 * 8 + 5], wall, 1e-6);
    assert_true(hill > wall && isnan(depth[0]));
}

/* A red square, off the grid of cells, on green. */
static bool in_square(int x, int y) {
    return x >= 101 && x < 203 && y >= 67 && y < 171;
}

static DepthView square_view(int frame, Arena *arena) {
    Image photo = image_new(arena, WIDTH, HEIGHT);
    for (int y = 0, i = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++, i += 3) {
            bool framed = MIN(MIN(x, WIDTH - 1 - x), MIN(y, HEIGHT - 1 - y)) < frame;
            memcpy(photo.rgb + i,
                   framed            ? "\xff\xff\xff"
                   : in_square(x, y) ? "\xc0\x30\x30"
                                     : "\x30\x80\x30",
                   3);
        }
    return depth_view_new((Segmenter){0}, photo, (Size){WIDTH, HEIGHT}, CAMERA, arena);
}

static void a_white_frame_is_hidden(void **state) {
    assert_memory_equal(square_view(4, *state).photo.rgb, square_view(0, *state).photo.rgb,
                        3 * WIDTH * HEIGHT);
}

static void the_subject_scores_above_its_background(void **state) {
    DepthView view = square_view(0, *state);
    const int32_t *ids = view.segments[LEVEL_FINE].ids;
    assert_true(view.figure[ids[120 * WIDTH + 160]] > view.figure[ids[0]] + 2);
}

static void the_solve_keeps_edges_and_slopes_and_loses_noise(void **state) {
    DepthView view = square_view(0, *state);
    Cues *cues = NEW(*state, Cues, 1);
    cues_measure(&view, *state, cues);
    Evidence *evidence = evidence_new(cues, (SceneEstimate){.level = 0.5, .sigma = 0.1}, 0, *state);
    evidence->answers[HEAD_IS_ROOM][0] = 20;
    Random random = {2};
    for (int y = CELL / 2, cell = 0; y < HEIGHT; y += CELL)
        for (int x = CELL / 2; x < WIDTH; x += CELL, cell++)
            evidence->answers[COARSE_ROOM][cell] =
                (float)((in_square(x, y) ? 0.5 : 2 - y / 400.0) + 0.05 * random_normal(&random));
    Fusion fused = refine_to_pixels(&view, fuse_answers(evidence, *state), *state);
    double error = 0;
    int far_off = 0;
    for (int y = 0, i = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++, i++) {
            double miss = fabs(fused.log_depth.values[i] - (in_square(x, y) ? 0.5 : 2 - y / 400.0));
            error += MIN(miss, 0.3) / (WIDTH * HEIGHT);
            far_off += miss > 0.3;
            assert_true(fused.sky.values[i] < 0);
        }
    assert_true(error < 0.02);
    assert_true(far_off < 4 * 104); /* under a pixel along the outline */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(vanishing_points_give_the_cameras_angles),
        ARENA_TEST(without_lines_the_camera_is_level),
        ARENA_TEST(regions_stand_on_the_ground_or_behind_what_does),
        ARENA_TEST(a_white_frame_is_hidden),
        ARENA_TEST(the_subject_scores_above_its_background),
        ARENA_TEST(the_solve_keeps_edges_and_slopes_and_loses_noise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
