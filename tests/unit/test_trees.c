/* Boosting and k-means: what the job relies on, beyond the fit itself. */
#include "interrupter.h"
#include "unit.h"

#include "learn/boost.h"
#include "learn/kmeans.h"
#include "model/codebook.h"

#include <omp.h>

enum { BLOCKS = 15, DIMS = 11, CLUSTERS = 7 };
static const Split SPLIT = {TRAINING_FOLDS & ~1U, 1};

static Rows random_rows(bool reversed, Arena *arena) {
    RowBlock *blocks = NEW(arena, RowBlock, BLOCKS);
    for (size_t block = 0; block < BLOCKS; block++) {
        Random random = {block};
        size_t count = block == 3 ? 0 : random_below(&random, 700);
        float *features = NEW(arena, float, count *DIMS), *targets = NEW(arena, float, count);
        for (size_t i = 0; i < count * DIMS; i++)
            features[i] = (float)random_normal(&random);
        for (size_t i = 0; i < count; i++)
            targets[i] =
                features[i * DIMS] + fabsf(features[i * DIMS + 2]) > random_between(&random, 0, 2);
        blocks[reversed ? BLOCKS - 1 - block : block] =
            (RowBlock){{block, (int)block % FOLDS}, count, features, targets, NULL};
    }
    return (Rows){blocks, BLOCKS, DIMS};
}

typedef struct {
    BinnedRows *binned;
    BoostResult boosted;
    float centres[CLUSTERS * DIMS];
    double inertia;
} Fit;

static bool fit_both(Team team, Rows rows, Arena *arena, Fit *fit) {
    BoostSettings settings = boost_defaults("test", LOSS_LOGISTIC);
    settings.learning_rate = 0.5;
    settings.patience = 4;
    Error error;
    return kmeans_train(&team, &rows, SPLIT.fit, CLUSTERS, 1, fit->centres, &fit->inertia,
                        &error) &&
           boost_bin(&team, &rows, arena, &fit->binned, &error) &&
           boost_train(&team, fit->binned, SPLIT, &settings, arena, &fit->boosted, &error);
}

static Fit fit_alone(Rows rows, Arena *arena) {
    Fit fit = {0};
    assert_true(fit_both(team_alone(), rows, arena, &fit));
    return fit;
}

static Section saved(const Fit *fit, Arena *arena) {
    Section model = model_file_new(arena);
    forest_save(fit->boosted.forest, model);
    codebook_save(codebook_new(fit->centres, CLUSTERS, DIMS, arena), model);
    return model;
}

static void assert_same_fit(const Fit *one, const Fit *other, Arena *arena) {
    assert_int_equal(section_hash(saved(one, arena)), section_hash(saved(other, arena)));
    assert_near(one->boosted.held_out_loss, other->boosted.held_out_loss, 0);
    assert_near(one->inertia, other->inertia, 0);
}

static void order_and_threads_do_not_matter(void **state) {
    omp_set_num_threads(3);
    Fit other = fit_alone(random_rows(true, *state), *state);
    omp_set_num_threads(1);
    Fit one = fit_alone(random_rows(false, *state), *state);
    assert_same_fit(&one, &other, *state);
}

static void a_stop_at_every_tick_changes_nothing(void **state) {
    Rows rows = random_rows(false, *state);
    Fit whole = fit_alone(rows, *state), resumed = {0};
    Arena checkpoints = {0};
    Interrupter keeper = {{.begin = restore, .tick = save_and_stop, .end = next_step},
                          .arena = &checkpoints};
    Team team = team_alone();
    team.monitor = &keeper.monitor;
    int stops = 0;
    for (; !fit_both(team, rows, *state, &resumed); keeper.step = 0)
        stops++;
    arena_free(&checkpoints);
    assert_true(stops > whole.boosted.trees);
    assert_same_fit(&whole, &resumed, *state);
}

static void it_stops_early_and_reports_the_kept_trees_loss(void **state) {
    Rows rows = random_rows(false, *state);
    Fit fit = fit_alone(rows, *state);
    assert_in_range(fit.boosted.trees, 3, 100);
    double loss = 0, count = 0;
    for (size_t block = 0; block < BLOCKS; block += FOLDS) {
        const RowBlock *held_out = &rows.blocks[block];
        float *scores = NEW(*state, float, held_out->count);
        boost_scores(fit.binned, fit.boosted.forest, block, scores);
        for (size_t i = 0; i < held_out->count; i++)
            loss -= log(logistic(held_out->targets[i] > 0 ? scores[i] : -scores[i]));
        count += (double)held_out->count;
    }
    assert_near(fit.boosted.held_out_loss, loss / count, 1e-4);
}

static float walk_trees(const Forest *forest, const float *row) {
    float score = forest->base;
    for (int i = 0; i < forest->trees; i++) {
        Tree tree = forest_tree(forest, i);
        int node = 1;
        while (node < 1 << tree.depth) {
            int feature = tree.features[node], bin = tree.thresholds[node];
            node = 2 * node +
                   (bin != TREE_NO_SPLIT && row[feature] > forest->cuts[feature * TREE_BINS + bin]);
        }
        score += tree.leaves[node - (1 << tree.depth)];
    }
    return score;
}

static void every_way_to_predict_agrees_with_a_plain_walk(void **state) {
    Rows rows = random_rows(false, *state);
    Fit fit = fit_alone(rows, *state);
    const Forest *loaded;
    Error error;
    assert_true(forest_load(saved(&fit, *state), DIMS, *state, &loaded, &error));
    for (size_t block = 0; block < BLOCKS; block++) {
        size_t count = rows.blocks[block].count;
        const float *features = rows.blocks[block].features, *columns[DIMS];
        float *planes = NEW(*state, float, count *DIMS), *scores = NEW(*state, float, 3 * count);
        for (size_t i = 0; i < count * DIMS; i++)
            planes[i % DIMS * count + i / DIMS] = features[i];
        for (size_t dim = 0; dim < DIMS; dim++)
            columns[dim] = planes + dim * count;
        forest_predict(loaded, features, count, scores, *state);
        forest_predict_columns(loaded, columns, count, scores + count, *state);
        boost_scores(fit.binned, loaded, block, scores + 2 * count);
        for (size_t i = 0; i < 3 * count; i++)
            assert_near(scores[i], walk_trees(loaded, features + i % count * DIMS), 0);
    }
}

static void loading_checks_shapes_and_indices(void **state) {
    Fit fit = fit_alone(random_rows(false, *state), *state);
    const Forest *loaded;
    const Codebook *codebook;
    Error error;
    assert_false(forest_load(saved(&fit, *state), DIMS + 1, *state, &loaded, &error));
    assert_false(codebook_load(saved(&fit, *state), DIMS + 1, *state, &codebook, &error));
    assert_true(codebook_load(saved(&fit, *state), DIMS, *state, &codebook, &error));
    fit.boosted.forest->features[1] = DIMS;
    assert_false(forest_load(saved(&fit, *state), DIMS, *state, &loaded, &error));
    assert_non_null(strstr(error.message, "impossible split"));
}

static void no_rows_give_no_trees(void **state) {
    Fit fit = fit_alone((Rows){NULL, 0, DIMS}, *state);
    assert_int_equal(fit.boosted.trees, 0);
    assert_true(isnan(fit.boosted.held_out_loss));
    float row[DIMS] = {0}, score;
    forest_predict(fit.boosted.forest, row, 1, &score, *state);
    assert_near(score, 0, 0);
}

/* As if so many ranks held the same rows. */
static int64_t copies;

static void sum_copies(Team *team, int64_t *values, size_t count) {
    (void)team;
    for (size_t i = 0; i < count; i++)
        assert_false(__builtin_mul_overflow(values[i], copies, &values[i]));
}

static void the_loss_sums_hold_ten_million_images(void **state) {
    Rows rows = random_rows(false, *state);
    Team team = team_alone();
    BinnedRows *binned;
    BoostResult few, many;
    Error error;
    BoostSettings settings = boost_defaults("test", LOSS_SQUARED);
    settings.trees = 0;
    assert_true(boost_bin(&team, &rows, *state, &binned, &error));
    assert_true(boost_train(&team, binned, SPLIT, &settings, *state, &few, &error));
    team.sum = sum_copies;
    copies = 1 << 30; /* 5 x 10^12 rows: 500,000 an image */
    assert_true(boost_train(&team, binned, SPLIT, &settings, *state, &many, &error));
    assert_near(many.held_out_loss, few.held_out_loss, 1e-9);
}

/* A million rows stand for 10^10, or a thousand of each of ten million images. */
static void the_histograms_hold_ten_million_images(void **state) {
    enum { COUNT = 1000000 };
    float *values = NEW(*state, float, COUNT), scores[2];
    for (size_t i = 0; i < COUNT; i++)
        values[i] = (float)(i % 2);
    Rows rows = {&(RowBlock){.count = COUNT, .features = values, .targets = values}, 1, 1};
    Team team = team_alone();
    BinnedRows *binned;
    BoostResult result;
    Error error;
    BoostSettings settings = boost_defaults("test", LOSS_SQUARED);
    settings.trees = 1;
    settings.learning_rate = 1;
    assert_true(boost_bin(&team, &rows, *state, &binned, &error));
    team.sum = sum_copies;
    copies = 10000;
    assert_true(boost_train(&team, binned, (Split){1, 0}, &settings, *state, &result, &error));
    forest_predict(result.forest, values, 2, scores, *state);
    assert_near(scores[0], 0, 0.01);
    assert_near(scores[1], 1, 0.01);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(order_and_threads_do_not_matter),
        ARENA_TEST(a_stop_at_every_tick_changes_nothing),
        ARENA_TEST(it_stops_early_and_reports_the_kept_trees_loss),
        ARENA_TEST(every_way_to_predict_agrees_with_a_plain_walk),
        ARENA_TEST(loading_checks_shapes_and_indices),
        ARENA_TEST(no_rows_give_no_trees),
        ARENA_TEST(the_loss_sums_hold_ten_million_images),
        ARENA_TEST(the_histograms_hold_ten_million_images),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
