#include "train/depth/light/forests.h"

#include "base/numeric.h"
#include "base/parallel.h"
#include "base/random.h"
#include "learn/boost.h"

/* Neighbouring points say much the same, so some of each view's do. */
enum { POINTS = 400 };

typedef struct {
    uint16_t *cells;
    float *features, *targets, *weights;
} PointRows;

typedef struct {
    const Job *job;
    const ViewSet *views;
    Heads *heads;
    int round;
    Head head;
    PointRows *points;
    RowBlock *blocks;
} Training;

static BoostSettings settings_for(Head head) {
    static const struct {
        BoostLoss loss;
        int trees, depth;
        float learning_rate, least_leaf_weight, huber_width;
    } PLANS[HEAD_COUNT] = {
        [HEAD_IS_ROOM] = {LOSS_LOGISTIC, 80, 2, 0.1f, 0.5f, 0},
        [HEAD_LEVEL] = {LOSS_HUBER, 40, 2, 0.05f, 20, 0.5f},
        [HEAD_SKY] = {LOSS_LOGISTIC, 80, 5, 0.15f, 10, 0},
        [HEAD_ROOM] = {LOSS_HUBER, 60, 5, 0.04f, 500, 0.3f},
        [HEAD_SHAPE] = {LOSS_HUBER, 100, 5, 0.05f, 300, 0.4f},
        [HEAD_ERROR] = {LOSS_SQUARED, 50, 3, 0.1f, 1000, 0},
    };
    BoostSettings settings = boost_defaults(head_name(head), PLANS[head].loss);
    settings.trees = PLANS[head].trees;
    settings.depth = PLANS[head].depth;
    settings.learning_rate = PLANS[head].learning_rate;
    settings.least_leaf_weight = PLANS[head].least_leaf_weight;
    settings.huber_width = PLANS[head].huber_width;
    settings.row_share = head < HEAD_SKY ? 0.7 : 0.2;
    settings.feature_share = 0.4;
    settings.patience = 0;
    return settings;
}

/* One point from each of as many equal runs of cells. */
static bool gather_rows(void *context, size_t index, Arena *scratch, Error *error) {
    (void)error;
    const Training *training = context;
    const TrainingView *view = &training->views->items[index];
    if (!view->evidence)
        return true;
    const Columns *columns = round_features(training->round, view->evidence, scratch);
    Random random = {hash_mix(hash_mix(training->views->seed, view->origin.id), training->round)};
    PointRows points = training->points[index];
    size_t count = training->blocks[index].count, total = PIXELS(columns->grid);
    for (size_t i = 0; i < count; i++) {
        points.cells[i] = (uint16_t)((i * total + random_below(&random, total)) / count);
        for (int feature = 0; feature < columns->count; feature++)
            *points.features++ = columns->items[feature][points.cells[i]];
    }
    return true;
}

static Rows rows_of(const Training *training) {
    return (Rows){training->blocks, training->views->count, ROUNDS[training->round].dims};
}

static bool each_view(Training *training, const char *name, ParallelBody *body, Error *error) {
    return job_for_each(training->job, name, training->views->count, body, training, error);
}

static bool bin_rows(Training *training, Arena *bulk, BinnedRows **binned, Error *error) {
    const ViewSet *views = training->views;
    training->points = NEW(bulk, PointRows, views->count);
    training->blocks = NEW(bulk, RowBlock, views->count);
    Rows rows = rows_of(training);
    for (size_t i = 0; i < views->count; i++) {
        size_t count = !views->items[i].evidence          ? 0
                       : training->round == ROUND_SUMMARY ? 1
                                                          : POINTS;
        PointRows points = {NEW(bulk, uint16_t, count), NEW(bulk, float, count *rows.dims),
                            NEW_ZERO(bulk, float, count), NEW_ZERO(bulk, float, count)};
        training->points[i] = points;
        training->blocks[i] =
            (RowBlock){views->items[i].origin, count, points.features, points.targets, NULL};
    }
    return each_view(training, "features for trees", gather_rows, error) &&
           boost_bin(training->job->team, &rows, bulk, binned, error);
}

static bool set_targets(void *context, size_t index, Arena *scratch, Error *error) {
    (void)error;
    const Training *training = context;
    PointRows points = training->points[index];
    size_t count = training->blocks[index].count;
    training->blocks[index].weights = points.weights;
    if (!count)
        return true;
    float weight = head_targets(training->head, &training->views->items[index], points.cells, count,
                                points.targets, scratch);
    for (size_t i = 0; i < count; i++) {
        bool known = weight > 0 && !isnan(points.targets[i]);
        points.targets[i] = known ? points.targets[i] : 0;
        points.weights[i] = known ? weight : 0;
    }
    return true;
}

static bool train_head(Training *training, BinnedRows *binned, Error *error) {
    if (!each_view(training, "targets for trees", set_targets, error))
        return false;
    Rows rows = rows_of(training);
    boost_retarget(binned, &rows);
    for (int member = 0; member < MEMBERS; member++) {
        Split split = {TRAINING_FOLDS & ~training->views->unseen[member], 0};
        BoostSettings settings = settings_for(training->head);
        settings.seed = hash_mix(training->views->seed, training->head * MEMBERS + member);
        BoostResult result;
        if (!boost_train(training->job->team, binned, split, &settings, training->job->arena,
                         &result, error))
            return false;
        training->heads->forests[training->head][member] = result.forest;
    }
    return true;
}

/* The members that did not see a view; all of them, if each or none did. */
static unsigned members_without(const ViewSet *views, const TrainingView *view) {
    unsigned members = 0;
    for (int member = 0; member < MEMBERS; member++)
        members |= (unsigned)in_folds(views->unseen[member], view->origin) << member;
    return members ? members : ALL_MEMBERS;
}

/* Before the first round, the coarse networks answer. */
static bool answer_view(void *context, size_t index, Arena *scratch, Error *error) {
    (void)error;
    const Training *training = context;
    const TrainingView *view = &training->views->items[index];
    unsigned members = members_without(training->views, view);
    if (view->evidence && training->round < 0)
        coarse_answer(&training->heads->coarse, members, view->evidence, scratch);
    else if (view->evidence)
        round_answer(training->round, training->heads, members, view->evidence, scratch);
    return true;
}

static bool train_round(Training *training, Error *error) {
    SCOPED Arena bulk = team_bulk_arena(training->job->team);
    BinnedRows *binned;
    if (!bin_rows(training, &bulk, &binned, error))
        return false;
    const Round *round = &ROUNDS[training->round];
    for (training->head = round->first; training->head < round->end; training->head++)
        if (!train_head(training, binned, error))
            return false;
    return each_view(training, "answers of trees", answer_view, error);
}

bool forests_train(const Job *job, const ViewSet *views, Heads *heads, Error *error) {
    Training training = {.job = job, .views = views, .heads = heads, .round = -1};
    bool ok = each_view(&training, "coarse estimates", answer_view, error);
    for (training.round = 0; ok && training.round < ROUND_COUNT; training.round++)
        ok = train_round(&training, error);
    return ok;
}
