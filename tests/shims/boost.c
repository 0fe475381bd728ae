#include "shim.h"

#include "blocks.h"
#include "learn/boost.h"

static Arena arena;
static BoostResult trained;

/* Fits all `count` rows. `options` holds trees, depth, rate, l2, least leaf weight, the row and
 * feature shares, and Huber's width. */
double shim_boost_train(const float *features, const float *targets, const float *weights,
                        int count, int dims, int loss, const double *options) {
    arena_reset(&arena);
    Rows rows = cut_into_blocks((RowBlock){{0}, count, features, targets, weights}, dims, &arena);
    BoostSettings settings = boost_defaults("trees", loss);
    settings.trees = (int)options[0];
    settings.depth = (int)options[1];
    settings.learning_rate = options[2];
    settings.l2 = options[3];
    settings.least_leaf_weight = options[4];
    settings.row_share = options[5];
    settings.feature_share = options[6];
    settings.huber_width = options[7];
    Team team = team_alone();
    BinnedRows *binned;
    Error error;
    bool ok =
        boost_bin(&team, &rows, &arena, &binned, &error) &&
        boost_train(&team, binned, (Split){TRAINING_FOLDS, 0}, &settings, &arena, &trained, &error);
    return ok ? trained.trees : -1;
}

/* With the forest that was trained last. */
double shim_boost_predict(const float *features, int count, float *scores) {
    forest_predict(trained.forest, features, count, scores, &arena);
    return 0;
}
