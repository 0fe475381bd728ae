/* The learner of `edges --method neural`'s kinds, and what the method makes of them. */
#include "unit.h"

#include "base/numeric.h"
#include "learn/discriminant.h"
#include "regions/sets.h"
#include "tasks/edges/neural/cohesion.h"

enum { DIMS = 3, PAIRS = 20000 };

static Rows normal_rows(const float spreads[DIMS], uint64_t seed, Arena *arena) {
    Random random = {seed};
    float *values = NEW(arena, float, (size_t)PAIRS *DIMS);
    for (int i = 0; i < PAIRS * DIMS; i++)
        values[i] = spreads[i % DIMS] * (float)random_normal(&random);
    RowBlock block = {.count = PAIRS, .features = values};
    return (Rows){NEW_COPY(arena, RowBlock, &block, 1), 1, DIMS};
}

/* The first axis varies most, but as much within as between. */
static void the_discriminant_ranks_axes_by_their_ratio_of_variances(void **state) {
    (void)state;
    SCOPED Arena arena = {0};
    Team team = team_alone();
    Discriminant problem = {normal_rows((float[]){4, 0.5F, 1}, 1, &arena),
                            normal_rows((float[]){4, 1, 3}, 2, &arena), TRAINING_FOLDS, 2, 1e-6};
    const float *directions, expected[2 * DIMS] = {0, 0, 1, 0, 2, 0};
    assert_true(discriminant_train(&team, &problem, &arena, &directions, &(Error){0}));
    for (int i = 0; i < 2 * DIMS; i++)
        assert_float_equal(fabsf(directions[i]), expected[i], 0.06);
}

/* A tile's kind is the mean over its pixels of the token under each. */
static void traits_agree_with_a_sum_over_pixels(void **state) {
    (void)state;
    enum { WIDTH = 21, HEIGHT = 10, TILES = 3, COLUMNS = 2 * KIND_DIMS };
    SCOPED Arena arena = {0};
    Random random = {3};
    NeuralPass pass = {.grid = {3, 2}, .features = matrix_new(7, COLUMNS, &arena)};
    for (int i = 0; i < 7 * COLUMNS; i++)
        pass.features.values[i] = (float)random_normal(&random);
    float zeros[KIND_DIMS] = {0}, identity[KIND_DIMS][KIND_DIMS] = {0};
    for (int i = 0; i < KIND_DIMS; i++)
        identity[i][i] = 1;
    Fragments fragments = {{label_map_new(&arena, WIDTH, HEIGHT), TILES},
                           .mosaic = {.tile_count = TILES}};
    float expected[TILES][KIND_DIMS] = {0};
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        int tile = fragments.regions.map.ids[i] = (int)random_below(&random, TILES);
        const float *token = matrix_row(pass.features, 1 + i / WIDTH / 5 * 3 + i % WIDTH / 7);
        for (int k = 0; k < KIND_DIMS; k++)
            expected[tile][k] += token[KIND_DIMS + k];
    }
    traits_measure(&pass, &(Projection){KIND_DIMS, KIND_DIMS, zeros, identity[0]}, &fragments,
                   &arena);
    for (int tile = 0; tile < TILES; tile++)
        for (int k = 0; k < KIND_DIMS; k++)
            assert_float_equal(traits_of(fragments.mosaic.tile_traits, tile)[k], expected[tile][k],
                               1e-3);
}

static void only_two_tiles_of_a_cohesive_kind_merge_more_readily(void **state) {
    (void)state;
    SCOPED Arena arena = {0};
    const float prototypes[PROTOTYPES][KIND_DIMS] = {{1}, {0, 1}}, weights[PROTOTYPES] = {-1, 1};
    const float kinds[4][TILE_TRAITS] = {{5}, {9}, {0, 2}, {0, 7}};
    const Arc arcs[3] = {{.tiles = {0, 1}}, {.tiles = {1, 2}}, {.tiles = {2, 3}}};
    float beliefs[3] = {0.5F, 0.5F, 0.5F};
    Merging merging = {{4, 3, NULL, arcs, .tile_traits = {TILE_TRAITS, kinds[0]}},
                       .arc_places = sets_new(3, &arena),
                       .beliefs = beliefs};
    cohesion_apply(&(Cohesion){prototypes[0], weights}, &merging, 3, &arena);
    assert_float_equal(beliefs[0], logistic(-0.7), 1e-5);
    assert_float_equal(beliefs[1], 0.5, 1e-6);
    assert_float_equal(beliefs[2], 0.5, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_discriminant_ranks_axes_by_their_ratio_of_variances),
        cmocka_unit_test(traits_agree_with_a_sum_over_pixels),
        cmocka_unit_test(only_two_tiles_of_a_cohesive_kind_merge_more_readily),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
