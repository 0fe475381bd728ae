/* The neural method's gradients, against finite differences, and what it learns from. */
#include "base/buffer.h"
#include "tasks/scene/neural/layout.h"
#include "train/depth/neural/loss.h"
#include "train/depth/neural/sides.h"
#include "train/neural/student.h"
#include "train/neural/trim.h"
#include "unit.h"

static const EncoderShape SHAPE = {32, 48, 2, 3, 4, 3, 1e-6F};

static void randomise(float *values, size_t count, double spread, Random *random) {
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(spread * random_normal(random));
}

static void randomise_layer(FloatLayer layer, double gain, Random *random) {
    Matrix weights = layer.weights;
    randomise(weights.values, weights.rows * weights.columns, gain / sqrt((double)weights.columns),
              random);
    randomise(layer.bias, weights.rows, 0.1, random);
}

/* With every weight away from zero, so that every path carries a slope. */
static Student random_student(Precision precision, Arena *arena) {
    Random random = {1};
    EncoderWeights frozen = encoder_weights_new(SHAPE, arena);
    randomise_layer(frozen.embedding, 0.02, &random);
    randomise(frozen.class_token, SHAPE.width, 1, &random);
    randomise(frozen.positions, 9 * (size_t)SHAPE.width, 0.5, &random);
    for (int i = 0; i < SHAPE.blocks * BLOCK_LAYERS; i++)
        randomise_layer(frozen.blocks[i / BLOCK_LAYERS][i % BLOCK_LAYERS], 1, &random);
    Student student = student_new(frozen, NULL, precision, 2, arena);
    for (size_t i = 0; i < student.size; i++)
        student.weights[i] +=
            (float)((i < student.adapted.size ? 0.1 : 0.02) * random_normal(&random));
    return student;
}

static Image random_photo(Arena *arena) {
    Image photo = image_new(arena, 60, 50);
    Random random = {3};
    for (size_t i = 0; i < 3 * PIXELS(photo); i++)
        photo.rgb[i] = (uint8_t)random_bits(&random);
    return photo;
}

/* A fixed random combination of all the outputs. More tokens than a band holds, and an odd number.
 */
static double probe(Student *student, float *gradient, Arena *arena) {
    ArenaMark mark = arena_mark(arena);
    student_prepare(student, arena);
    EncoderTrace trace = {.first_block = student->adapted.first_block};
    NeuralPass *pass = neural_begin(&student->model, random_photo(arena), (Size){10, 8},
                                    gradient ? &trace : NULL, arena);
    Node *outputs[] = {neural_globals(pass), neural_surface(pass), neural_outlines(pass),
                       neural_contours(pass)};
    Random random = {4};
    double sum = 0;
    for (size_t k = 0; k < COUNT_OF(outputs); k++) {
        Tensor slope = node_slope(&pass->graph, outputs[k]);
        for (size_t i = 0; i < tensor_size(slope); i++) {
            slope.values[i] = (float)((random_between(&random, -1, 1) + (double)(i % 3) / 8) /
                                      sqrt((double)tensor_size(slope)));
            sum += (double)slope.values[i] * outputs[k]->value.values[i];
        }
    }
    if (gradient)
        student_backward(student, pass, &trace, gradient);
    arena_rewind(arena, mark);
    return sum;
}

/* Each matrix is moved along its own gradient, where a wrong size shows; and along that with half
 * of its entries dropped, where a wrong direction does. */
static void every_matrix_has_the_gradient_of_finite_differences(void **state) {
    Student student = random_student(PRECISION_FLOAT, *state);
    float *gradient = NEW(*state, float, student.size);
    const float *usual = NEW_COPY(*state, float, student.weights, student.size);
    probe(&student, gradient, *state);
    Random random = {5};
    for (size_t group = 0, first = 0, count; group < student.groups.count;
         group++, first += count) {
        count = student.groups.items[group].rows * student.groups.items[group].columns;
        float *direction = NEW_COPY(*state, float, gradient + first, count);
        for (size_t i = 0; i < count; i++)
            direction[i] *= (float)random_below(&random, 2);
        double length = sqrt((double)dot(direction, direction, count)), sides[2];
        assert_true(length > 0.01);
        const double distance = 0.004;
        for (int side = 0; side < 2; side++) {
            add_scaled(student.weights + first, direction,
                       (float)((side ? distance : -distance) / length), count);
            sides[side] = probe(&student, NULL, *state);
            memcpy(student.weights, usual, student.size * sizeof *usual);
        }
        assert_near((sides[1] - sides[0]) / (2 * distance) / length, 1, 0.03);
    }
}

static void bytes_give_nearly_the_same_gradient(void **state) {
    Student exact = random_student(PRECISION_FLOAT, *state),
            quick = random_student(PRECISION_BYTE, *state);
    float *wanted = NEW(*state, float, exact.size), *found = NEW(*state, float, exact.size);
    probe(&exact, wanted, *state);
    probe(&quick, found, *state);
    add_scaled(found, wanted, -1, exact.size);
    assert_true(dot(found, found, exact.adapted.size) <
                0.01 * dot(wanted, wanted, exact.adapted.size));
}

static void merged_adapters_in_bytes_give_the_trained_features(void **state) {
    Student student = random_student(PRECISION_FLOAT, *state);
    student.model.tokens = 20;
    student_prepare(&student, *state);
    Image picture = image_resize(random_photo(*state), 20, 16, *state);
    Matrix trained = encoder_forward(&student.model.encoder, picture, NULL, *state);
    size_t count = input_peak_count(SHAPE);
    float *peaks = NEW(*state, float, count);
    for (size_t i = 0; i < count; i++)
        peaks[i] = (float)(2 + i % 3);
    Section file = model_file_new(*state);
    student_save(&student, peaks, file);
    NeuralModel stored;
    assert_true(neural_load(file, *state, &stored, &(Error){0}));
    EncoderWeights unpacked = encoder_unpack(&stored.encoder, *state);
    Encoder reopened = encoder_pack(&unpacked, PRECISION_FLOAT, *state);
    const Encoder *encoders[] = {&stored.encoder, &reopened};
    for (size_t i = 0; i < COUNT_OF(encoders); i++) {
        Matrix found = encoder_forward(encoders[i], picture, NULL, *state);
        count = found.rows * found.columns;
        add_scaled(found.values, trained.values, -1, count);
        assert_near(sqrt(dot(found.values, found.values, count) / (double)count), 0, 0.05);
    }
}

/* A slanted wall, with a nearer one over its left half. */
static Plane two_walls(int width, int height, Arena *arena) {
    Plane log_depth = plane_new(arena, width, height);
    for (size_t i = 0; i < PIXELS(log_depth); i++) {
        int x = (int)(i % width);
        log_depth.values[i] = -logf((x < width / 2 ? 0.6F : 0.3F) + 0.001F * (float)x);
    }
    return log_depth;
}

static void sides_lie_beside_jumps_and_not_on_slopes(void **state) {
    JumpSides sides = jump_sides(two_walls(64, 9, *state), *state);
    for (int x = 0; x < 64; x++) {
        float weight = sides.weight.values[4 * 64 + x];
        if (x >= 29 && x < 35)
            assert_near(weight * sides.side.values[4 * 64 + x], x < 32 ? -1 : 1, 0.01);
        if (x < 22 || x >= 42)
            assert_near(weight, 0, 0);
    }
}

static void the_loss_has_the_slopes_of_finite_differences(void **state) {
    Student student = random_student(PRECISION_FLOAT, *state);
    student_prepare(&student, *state);
    for (int kind = 0; kind < 4; kind++) {
        NeuralRecord record = {.is_relative = kind == 1, .has_camera = true, .mean_log_depth = 3};
        TrainingView view = {&record,
                             random_photo(*state),
                             {4, 3},
                             two_walls(32, 24, *state),
                             plane_new(*state, 32, 24),
                             .log_focal = 0.2F,
                             .has_map_depths = kind < 2};
        for (size_t i = 0; i < PIXELS(view.sky); i++) {
            view.sky.values[i] = i % 5 ? (float)(i < 40) : NAN;
            if (kind == 3 || (kind == 2 ? i % 50 : i % 7 == 0))
                view.log_depth.values[i] = NAN;
        }
        NeuralPass *pass = neural_begin(&student.model, view.photo, view.grid, NULL, *state);
        depth_loss(pass, &view);
        Tensor surface = neural_surface(pass)->value;
        const float *slopes =
            NEW_COPY(*state, float, neural_surface(pass)->slope.values, tensor_size(surface));
        for (int channel = MAP_MIDDLE; channel <= MAP_SKY; channel += MAP_SKY) {
            double sides[2], expected = 0;
            for (int side = 0; side < 2; side++) {
                for (size_t i = channel; i < tensor_size(surface); i += LANES) {
                    float change = 1e-4F * (float)(1 + (slopes[i] > 0));
                    surface.values[i] += side ? 2 * change : -change;
                    expected += side ? 2. * change * slopes[i] : 0;
                }
                sides[side] = depth_loss(pass, &view);
            }
            assert_near((sides[1] - sides[0]) / expected, 1, 0.05);
        }
    }
}

/* Brighter and farther to the right, with a map or with points. */
static const NeuralRecord *ramp_record(bool has_map, Arena *arena) {
    enum { WIDTH = 96, HEIGHT = 64, POINTS = 6 };
    Image photo = image_new(arena, WIDTH, HEIGHT);
    for (size_t i = 0; i < 3 * PIXELS(photo); i++)
        photo.rgb[i] = (uint8_t)(30 + 1.5 * (double)(i / 3 % WIDTH));
    Bytes jpeg = jpeg_from_image(photo, 95, arena);
    NeuralRecord record = {{WIDTH, HEIGHT},      has_map ? (Size){WIDTH, HEIGHT} : (Size){0},
                           has_map ? 0 : POINTS, 0,
                           (uint32_t)jpeg.size,  has_map,
                           .has_camera = true};
    Buffer bytes = {.arena = arena};
    buffer_append(&bytes, &record, sizeof record);
    for (uint32_t i = 0; i < record.point_count; i++) {
        float x = ((float)i + 0.5F) / POINTS;
        RecordPoint point = {x, 0.5F, CELL_ONE_METRE + (uint32_t)(x * CELL_STEPS)};
        buffer_append(&bytes, &point, sizeof point);
    }
    for (size_t i = 0; i < PIXELS(record.map); i++)
        buffer_append(&bytes, &(uint16_t){CELL_ONE_METRE + i % WIDTH * CELL_STEPS / WIDTH}, 2);
    buffer_append(&bytes, jpeg.data, jpeg.size);
    return (const NeuralRecord *)bytes.data;
}

static void assert_brighter_is_farther(const TrainingView *view, Arena *arena) {
    Plane depth = view->log_depth;
    Image photo = image_resize(view->photo, depth.width, 1, arena);
    float *columns = NEW_ZERO(arena, float, depth.width);
    for (size_t i = 0; i < PIXELS(depth); i++)
        if (!isnan(depth.values[i]))
            columns[i % depth.width] = depth.values[i];
    for (int a = 0; a < depth.width; a++)
        for (int b = 0; b < depth.width; b++)
            if (columns[b] > 0 && columns[a] > columns[b] + 0.15F)
                assert_true(photo.rgb[3 * a + 1] > photo.rgb[3 * b + 1]);
}

static void truth_follows_the_picture_through_long_and_wide_lenses(void **state) {
    int wide = 0, zoomed = 0;
    for (uint64_t seed = 0; seed < 120; seed++) {
        const NeuralRecord *record = ramp_record(seed % 2, *state);
        TrainingView view = view_draw(record, 64, &(Random){seed}, *state);
        assert_brighter_is_farther(&view, *state);
        assert_near(exp(2. * view.log_focal) * (double)PIXELS(view.photo), 96 * 64, 0.1);
        wide += view.photo.width > 96;
        zoomed += view.photo.width < 48;
    }
    assert_true(wide > 5 && zoomed > 2);
}

static void a_spill_is_trimmed_and_a_steep_slope_is_kept(void **state) {
    enum { SIDE = 24, NEAR = CELL_ONE_METRE, FAR = NEAR + CELL_STEPS };
    LabelMap segments = label_map_new(*state, SIDE, SIDE);
    uint16_t spilt[SIDE * SIDE], slope[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) {
        segments.ids[i] = i % SIDE >= 12;
        spilt[i] = i % SIDE >= 14 ? FAR : NEAR;
        slope[i] = (uint16_t)(NEAR + i % SIDE * CELL_STEPS / 10);
    }
    trim_spills(spilt, segments, -1, *state);
    trim_spills(slope, segments, -1, *state);
    for (int x = 0; x < SIDE; x++) {
        assert_int_equal(spilt[10 * SIDE + x], x >= 12 ? FAR : NEAR);
        assert_int_equal(slope[10 * SIDE + x], NEAR + x * CELL_STEPS / 10);
    }
}

static void a_layout_tells_a_floor_from_a_wall_and_is_the_same_in_a_mirror(void **state) {
    Random random = {6};
    DepthMaps maps = {0}, mirrored = {0}, wall;
    for (int channel = MAP_MIDDLE; channel <= MAP_SKY; channel += MAP_SKY) {
        Plane plane = maps.planes[channel] = plane_new(*state, 50, 37);
        for (size_t i = 0; i < PIXELS(plane); i++)
            plane.values[i] = (float)(random_normal(&random) / 4 + 0.5 - (double)i / 900);
        mirrored.planes[channel] = plane_mirror(plane, *state);
    }
    wall = maps;
    wall.planes[MAP_MIDDLE].values = NEW_ZERO(*state, float, PIXELS(wall.planes[MAP_MIDDLE]));
    float layouts[3][LAYOUT_DIMS];
    scene_layout(&maps, *state, layouts[0]);
    scene_layout(&mirrored, *state, layouts[1]);
    scene_layout(&wall, *state, layouts[2]);
    for (int i = 0; i < LAYOUT_DIMS; i++)
        assert_near(layouts[0][i], layouts[1][i], 1e-4);
    add_scaled(layouts[2], layouts[0], -1, LAYOUT_DIMS);
    assert_true(dot(layouts[2], layouts[2], LAYOUT_DIMS) > 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_matrix_has_the_gradient_of_finite_differences),
        ARENA_TEST(bytes_give_nearly_the_same_gradient),
        ARENA_TEST(merged_adapters_in_bytes_give_the_trained_features),
        ARENA_TEST(sides_lie_beside_jumps_and_not_on_slopes),
        ARENA_TEST(the_loss_has_the_slopes_of_finite_differences),
        ARENA_TEST(truth_follows_the_picture_through_long_and_wide_lenses),
        ARENA_TEST(a_layout_tells_a_floor_from_a_wall_and_is_the_same_in_a_mirror),
        ARENA_TEST(a_spill_is_trimmed_and_a_steep_slope_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
