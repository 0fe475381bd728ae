/* Steadying, on a fly-through whose predictions are the truth with faults of a known size. */
#include "tasks/depth/outputs.h"
#include "tasks/depth/steady.h"
#include "tasks/median.h"
#include "unit.h"
#include "world/world.h"

enum { WIDTH = 160, HEIGHT = 120, COUNT = WIDTH * HEIGHT, FRAMES = 16 };

typedef struct {
    Rendering truth;
    int moving;
    Plane alone;
    Prediction steadied;
} Frame;

/* The guess is off by up to 6% as a whole, as much through its focal length, and by a tilt. */
static Frame next_frame(VideoPast *past, size_t shot, int index, Arena *arena) {
    World *world = NEW_ZERO(arena, World, 1);
    *world = (World){.random = {hash_mix(5, shot)}, .size = {WIDTH, HEIGHT}};
    Frame frame = {.moving = world_compose_flight(world, shot, index)};
    frame.truth = world_render(world, arena);
    Random random = {hash_mix(shot, (uint64_t)index)};
    double zoom = exp(random_between(&random, -0.06, 0.06));
    double level = random_between(&random, -0.06, 0.06),
           tilt = random_between(&random, -0.06, 0.06);
    frame.alone = plane_new(arena, WIDTH, HEIGHT);
    for (int i = 0; i < COUNT; i++)
        frame.alone.values[i] =
            frame.truth.depth.values[i] *
            (float)(zoom * exp(level + tilt * (i % WIDTH / (double)WIDTH - 0.5)));
    DepthExtra extra = {
        .camera = {zoom * world->focal, zoom * world->focal, .source = FOCAL_ESTIMATED}};
    frame.steadied =
        (Prediction){.json = json_keep(arena, json_object()),
                     .depth = {WIDTH, HEIGHT, NEW_COPY(arena, float, frame.alone.values, COUNT)},
                     .extra = &extra};
    depth_steady(past, &(Query){.photo = frame.truth.photo, .width = WIDTH, .height = HEIGHT},
                 arena, &frame.steadied);
    return frame;
}

static double log_error(const Frame *frame, Plane guess, int pixel) {
    return logf(guess.values[pixel] / frame->truth.depth.values[pixel]);
}

static double scale_error(const Frame *frame, Plane guess, Arena *arena) {
    float *errors = NEW(arena, float, COUNT);
    size_t count = 0;
    for (int i = 0; i < COUNT; i++)
        if (isfinite(frame->truth.depth.values[i]))
            errors[count++] = (float)log_error(frame, guess, i);
    return median_of(errors, count, arena);
}

static double focal_of(const Frame *frame) {
    return ((const DepthExtra *)frame->steadied.extra)->camera.fx;
}

static void test_shots_are_steady_and_start_afresh(void **state) {
    VideoPast *past = NEW_ZERO(*state, VideoPast, 1);
    for (size_t shot = 0; shot < 4; shot++) {
        Frame last = next_frame(past, shot, 0, *state);
        assert_memory_equal(last.alone.values, last.steadied.depth.values, COUNT * sizeof(float));
        double flicker_alone = 0, flicker_steadied = 0, shape_error = 0;
        for (int index = 1; index < FRAMES; index++) {
            Frame frame = next_frame(past, shot, index, *state);
            double scale = scale_error(&frame, frame.steadied.depth, *state);
            double scale_alone = scale_error(&frame, frame.alone, *state);
            double last_scale = scale_error(&last, last.steadied.depth, *state);
            double last_alone = scale_error(&last, last.alone, *state);
            assert_int_equal(past->shots, shot + 1);
            assert_near(focal_of(&frame), focal_of(&last), 0);
            assert_near(scale, last_scale, 0.02);
            assert_near(scale, 0, 0.13); /* it keeps up with the camera's approach */
            for (int i = 0; i < COUNT; i++) {
                assert_int_equal(isinf(frame.steadied.depth.values[i]),
                                 isinf(frame.alone.values[i]));
                if (isinf(frame.alone.values[i]))
                    continue;
                double error = log_error(&frame, frame.steadied.depth, i) - scale;
                if (last.truth.segments.ids[i] == last.moving) /* no trail */
                    assert_near(error, 0, 0.06);
                shape_error += fabs(error) / (COUNT * FRAMES);
                if (isinf(last.alone.values[i]))
                    continue;
                flicker_steadied +=
                    fabs(error - log_error(&last, last.steadied.depth, i) + last_scale);
                flicker_alone += fabs(log_error(&frame, frame.alone, i) - scale_alone -
                                      log_error(&last, last.alone, i) + last_alone);
            }
            last = frame;
        }
        assert_near(flicker_steadied / flicker_alone, 0, 0.6);
        assert_near(shape_error, 0, 0.015); /* lag, and what is left of the tilt */
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {ARENA_TEST(test_shots_are_steady_and_start_afresh)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
