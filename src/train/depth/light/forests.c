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
} Lesson;

typedef struct {
    const Job *job;
    const Examples *examples;
    Heads *heads;
    int round;
    Head head;
    Lesson *lessons;
    RowBlock *blocks;
} School;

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
    const School *school = context;
    const Example *example = &school->examples->items[index];
    if (!example->evidence)
        return true;
    const Columns *columns = round_features(school->round, example->evidence, scratch);
    Random random = {hash_mix(hash_mix(school->examples->seed, example->origin.id), school->round)};
    Lesson lesson = school->lessons[index];
    size_t count = school->blocks[index].count, total = PIXELS(columns->grid);
    for (size_t i = 0; i < count; i++) {
        lesson.cells[i] = (uint16_t)((i * total + random_below(&random, total)) / count);
        for (int feature = 0; feature < columns->count; feature++)
            *lesson.features++ = columns->items[feature][lesson.cells[i]];
    }
    return true;
}

static Rows rows_of(const School *school) {
    return (Rows){school->blocks, school->examples->count, ROUNDS[school->round].dims};
}

static bool each_example(School *school, const char *name, ParallelBody *body, Error *error) {
    return job_for_each(school->job, name, school->examples->count, body, school, error);
}

static bool bin_rows(School *school, Arena *bulk, BinnedRows **binned, Error *error) {
    const Examples *examples = school->examples;
    school->lessons = NEW(bulk, Lesson, examples->count);
    school->blocks = NEW(bulk, RowBlock, examples->count);
    Rows rows = rows_of(school);
    for (size_t i = 0; i < examples->count; i++) {
        parallel_pace();
        size_t count = !examples->items[i].evidence     ? 0
                       : school->round == ROUND_SUMMARY ? 1
                                                        : POINTS;
        Lesson lesson = {NEW(bulk, uint16_t, count), NEW(bulk, float, count *rows.dims),
                         NEW_ZERO(bulk, float, count), NEW_ZERO(bulk, float, count)};
        school->lessons[i] = lesson;
        school->blocks[i] =
            (RowBlock){examples->items[i].origin, count, lesson.features, lesson.targets, NULL};
    }
    return each_example(school, "features for trees", gather_rows, error) &&
           boost_bin(school->job->team, &rows, bulk, binned, error);
}

static bool set_lesson(void *context, size_t index, Arena *scratch, Error *error) {
    (void)error;
    const School *school = context;
    Lesson lesson = school->lessons[index];
    size_t count = school->blocks[index].count;
    school->blocks[index].weights = lesson.weights;
    if (!count)
        return true;
    float weight = lesson_targets(school->head, &school->examples->items[index], lesson.cells,
                                  count, lesson.targets, scratch);
    for (size_t i = 0; i < count; i++) {
        bool known = weight > 0 && !isnan(lesson.targets[i]);
        lesson.targets[i] = known ? lesson.targets[i] : 0;
        lesson.weights[i] = known ? weight : 0;
    }
    return true;
}

static bool train_head(School *school, BinnedRows *binned, Error *error) {
    if (!each_example(school, "targets for trees", set_lesson, error))
        return false;
    Rows rows = rows_of(school);
    boost_retarget(binned, &rows);
    for (int member = 0; member < MEMBERS; member++) {
        Split split = {TRAINING_FOLDS & ~school->examples->unseen[member], 0};
        BoostSettings settings = settings_for(school->head);
        settings.seed = hash_mix(school->examples->seed, school->head * MEMBERS + member);
        BoostResult result;
        if (!boost_train(school->job->team, binned, split, &settings, school->job->arena, &result,
                         error))
            return false;
        school->heads->forests[school->head][member] = result.forest;
    }
    return true;
}

/* The members that did not see an example; all of them, if each or none did. */
static unsigned strangers_to(const Examples *examples, const Example *example) {
    unsigned members = 0;
    for (int member = 0; member < MEMBERS; member++)
        members |= (unsigned)in_folds(examples->unseen[member], example->origin) << member;
    return members ? members : ALL_MEMBERS;
}

/* Before the first round, it is the sketch that answers. */
static bool answer_example(void *context, size_t index, Arena *scratch, Error *error) {
    (void)error;
    const School *school = context;
    const Example *example = &school->examples->items[index];
    unsigned members = strangers_to(school->examples, example);
    if (example->evidence && school->round < 0)
        sketch_answer(&school->heads->sketchers, members, example->evidence, scratch);
    else if (example->evidence)
        round_answer(school->round, school->heads, members, example->evidence, scratch);
    return true;
}

static bool train_round(School *school, Arena *bulk, Error *error) {
    BinnedRows *binned;
    if (!bin_rows(school, bulk, &binned, error))
        return false;
    const Round *round = &ROUNDS[school->round];
    for (school->head = round->first; school->head < round->end; school->head++)
        if (!train_head(school, binned, error))
            return false;
    return each_example(school, "answers of trees", answer_example, error);
}

bool forests_train(const Job *job, const Examples *examples, Heads *heads, Error *error) {
    School school = {.job = job, .examples = examples, .heads = heads, .round = -1};
    bool ok = each_example(&school, "sketches", answer_example, error);
    for (school.round = 0; ok && school.round < ROUND_COUNT; school.round++) {
        Arena bulk = team_bulk_arena(job->team);
        ok = train_round(&school, &bulk, error);
        arena_free(&bulk);
    }
    return ok;
}
