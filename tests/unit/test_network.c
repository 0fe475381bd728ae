#include "base/simd.h"
#include "learn/backprop.h"
#include "learn/unet.h"
#include "model/convolution.h"
#include "unit.h"

static const Layer LAYERS[] = {{16, 16, ENTRY_SAME, 0},
                               {16, 32, ENTRY_HALVED, 0},
                               {32, 16, ENTRY_SAME, 0},
                               {16, 16, ENTRY_DOUBLED, 0}};

static float *random_values(size_t count, double spread, Random *random, Arena *arena) {
    float *values = NEW(arena, float, count);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(spread * random_normal(random));
    return values;
}

static Tensor random_tensor(int width, int height, int channels, Random *random, Arena *arena) {
    Tensor tensor = tensor_new(width, height, channels, arena);
    size_t row = (size_t)width * channels;
    for (int y = 0; y < height; y++)
        memcpy(tensor_cell(tensor, 0, y), random_values(row, 1, random, arena),
               row * sizeof(float));
    return tensor;
}

static double plain_convolution(Tensor input, const float *weights, int outputs, int x, int y) {
    double sum = weights[(ptrdiff_t)9 * input.channels * outputs];
    for (int tap = 0; tap < 9; tap++) {
        int column = x + tap % 3 - 1, row = y + tap / 3 - 1;
        if (column < 0 || column >= input.width || row < 0 || row >= input.height)
            continue;
        for (ptrdiff_t i = 0; i < input.channels; i++)
            sum += tensor_cell(input, column, row)[i] *
                   weights[((ptrdiff_t)tap * input.channels + i) * outputs];
    }
    return sum;
}

static void convolution_follows_its_definition(void **state) {
    Random random = {1};
    for (int trial = 0; trial < 8; trial++) {
        int outputs = 16 * (1 + trial % 3), channels = 16 * (1 + trial % 2);
        Tensor input = random_tensor(1 + 3 * trial, 1 + 2 * trial, channels, &random, *state);
        const float *weights =
            random_values((9 * (size_t)channels + 1) * outputs, 0.1, &random, *state);
        Tensor output = convolve(input, weights, outputs, 0.25F, *state);
        for (int cell = 0; cell < input.width * input.height; cell++)
            for (int k = 0; k < outputs; k++) {
                int x = cell % input.width, y = cell / input.width;
                double sum = plain_convolution(input, weights + k, outputs, x, y);
                assert_near(tensor_cell(output, x, y)[k], sum > 0 ? sum : sum / 4, 1e-4);
            }
    }
}

/* The sums are linear in the weights, so their product with the slope is the gradient's with the
 * weights, whatever those are. */
static void gradient_is_the_adjoint_of_convolution(void **state) {
    Random random = {3};
    for (int trial = 0; trial < 8; trial++) {
        int outputs = 16 * (1 + trial % 2), channels = 16 * (1 + trial % 3);
        Tensor input = random_tensor(1 + 5 * trial, 2 + 3 * trial, channels, &random, *state);
        Tensor slope = random_tensor(input.width, input.height, outputs, &random, *state);
        size_t count = (9 * (size_t)channels + 1) * outputs;
        const float *weights = random_values(count, 0.1, &random, *state);
        float *gradient = NEW(*state, float, count);
        convolution_gradient(input, slope, gradient, *state);
        Tensor sums = convolve(input, weights, outputs, 1, *state);
        assert_near(dot(gradient, weights, count),
                    dot(sums.values, slope.values, tensor_size(slope)), 0.01);
    }
}

static double projection(const Network *network, Tensor input, Tensor onto, Arena *arena) {
    Tensor output = unet_forward(network, input, arena);
    double sum = 0;
    for (size_t i = 0; i < tensor_size(onto); i++)
        sum += (double)output.values[i] * onto.values[i];
    return sum;
}

static void gradient_matches_finite_differences(void **state) {
    Random random = {2};
    Network network = {COUNT_OF(LAYERS), LAYERS, NULL};
    size_t count = network_offset(&network, network.layer_count);
    float *weights = random_values(count, 0.1, &random, *state),
          *gradient = NEW(*state, float, count);
    network.weights = weights;
    Tensor input = random_tensor(6, 4, 16, &random, *state);
    Tensor slope = random_tensor(6, 4, 16, &random, *state);
    Graph graph = {&network, *state, NULL};
    Node *output = graph_unet(&graph, 0, network.layer_count - 1, graph_constant(&graph, input));
    memcpy(node_slope(&graph, output).values, slope.values, tensor_size(slope) * sizeof(float));
    backprop(&graph, backprop_transpose(&network, *state), gradient);
    double middle = projection(&network, input, slope, *state);
    for (int trial = 0; trial < 60; trial++) {
        /* The first trials take a bias of each layer. */
        size_t index = trial < network.layer_count ? network_offset(&network, trial + 1) - 1
                                                   : random_below(&random, count);
        float usual = weights[index];
        weights[index] = usual + 0x1p-11F;
        double higher = projection(&network, input, slope, *state);
        weights[index] = usual - 0x1p-11F;
        double lower = projection(&network, input, slope, *state);
        weights[index] = usual;
        /* A rectifier's kink may spoil one side. */
        assert_near(fmin(fabs(gradient[index] - (higher - middle) * 0x1p11),
                         fabs(gradient[index] - (middle - lower) * 0x1p11)),
                    0, 0.08);
    }
}

enum { SIDE = 6 };

static void draw_seed(const void *context, size_t sample, Random *random, void *example) {
    (void)context, (void)sample;
    *(uint64_t *)example = random_bits(random);
}

static Tensor noise_input(const void *context, const void *example, Arena *arena) {
    (void)context;
    return random_tensor(SIDE, SIDE, 16, &(Random){*(const uint64_t *)example}, arena);
}

/* The answer is the size of the first channel in the cell to the left: no linear map gives it. */
static double size_loss(const void *context, const void *example, Tensor output, Tensor slope,
                        Arena *scratch) {
    Tensor input = noise_input(context, example, scratch);
    double squares = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            float miss =
                *tensor_cell(output, x, y) - (x ? fabsf(*tensor_cell(input, x - 1, y)) : 0);
            *tensor_cell(slope, x, y) = 2 * miss / (SIDE * SIDE);
            squares += miss * miss;
        }
    return squares / (SIDE * SIDE);
}

static void descent_learns_a_nonlinear_rule(void **state) {
    Team team = team_alone();
    Origin origins[] = {{7, 1}, {3, 2}};
    UnetProblem problem = {
        {origins, 2, NULL, sizeof(uint64_t), .draw = draw_seed}, noise_input, size_loss};
    DescentSettings settings = {"test", TRAINING_FOLDS, 250, 6, 0.03, .seed = 1};
    Network network = {COUNT_OF(LAYERS), LAYERS, NULL};
    Error error;
    assert_true(unet_train(&team, &problem, settings, *state, &network, &error));
    uint64_t unseen = 99;
    Tensor output = unet_forward(&network, noise_input(NULL, &unseen, *state), *state);
    /* The best linear map leaves about 0.3. */
    assert_true(size_loss(NULL, &unseen, output, tensor_new(SIDE, SIDE, 16, *state), *state) <
                0.05);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(convolution_follows_its_definition),
        ARENA_TEST(gradient_is_the_adjoint_of_convolution),
        ARENA_TEST(gradient_matches_finite_differences),
        ARENA_TEST(descent_learns_a_nonlinear_rule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
