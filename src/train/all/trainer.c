/* strata-train all: one fine-tuning, then each task that the data has truth for. */
#include "base/numeric.h"
#include "base/random.h"
#include "tasks/several.h"
#include "train/depth/neural/recipe.h"
#include "train/edges/neural/recipe.h"
#include "train/order/neural/recipe.h"
#include "train/scale/neural/recipe.h"
#include "train/stage/neural/recipe.h"
#include "train/stage/truth.h"

typedef struct {
    NeuralOrderSettings order; /* which begin with NeuralSettings */
    StageSettings stage;
    TaskSet tasks; /* 0 for all */
} Settings;

static const Settings DEFAULTS = {.stage = STAGE_DEFAULTS};

static bool parse_tasks(const char *text, void *field, Arena *arena, Error *error) {
    return task_set_parse(text, arena, field, error);
}

static const Option OPTIONS[] = {
    {"tasks", "LIST", "train only these, as in depth,edges", OPTION_CUSTOM,
     offsetof(Settings, tasks), .parse = parse_tasks},
    {"label", "FIELD", "the field of KEY.json that stage learns (default stage)", OPTION_TEXT,
     .offset = offsetof(Settings, stage.label)},
    {"occlusion", NULL, "order learns which segment hides which, from jumps in depth and `ground`",
     OPTION_FLAG, .offset = offsetof(Settings, order.ranker.occlusion)},
    {0},
};

enum { DEPTH, EDGES, ORDER, SCALE, STAGE, HEADS };

/* In the order of training: later ones use the earlier. */
static const struct {
    const char *task;
    bool (*can_use)(const void *settings, const Sample *sample);
    bool (*finish)(Job *job, const void *settings, Section section, Error *error);
    size_t settings;
} HEAD_TABLE[HEADS] = {
    {"depth", depth_neural_can_use, depth_neural_finish, 0},
    {"edges", edges_neural_can_use, edges_neural_finish, 0},
    {"order", order_neural_can_use, order_neural_finish, offsetof(Settings, order)},
    {"scale", scale_neural_can_use, scale_neural_finish, 0},
    {"stage", stage_neural_can_use, stage_neural_finish, offsetof(Settings, stage)},
};

static const void *settings_of(int head, const void *settings) {
    return (const char *)settings + HEAD_TABLE[head].settings;
}

static bool is_wanted(int head, const Settings *settings) {
    return !settings->tasks || settings->tasks & task_set(task_named(HEAD_TABLE[head].task));
}

static bool learns_from(int head, const Settings *settings, const Sample *sample) {
    return is_wanted(head, settings) &&
           HEAD_TABLE[head].can_use(settings_of(head, settings), sample);
}

static bool can_use(const void *settings, const Sample *sample) {
    for (int head = 0; head < HEADS; head++)
        if (learns_from(head, settings, sample))
            return true;
    return false;
}

typedef struct {
    uint64_t class_hash;
    uint64_t has_truth[HEADS];
} Truths;

static bool note_truths(const void *context, const Sample *sample, Origin origin, Arena *scratch,
                        Record *record, Error *error) {
    (void)origin, (void)error;
    const Settings *settings = context;
    Truths *truths = NEW_ZERO(scratch, Truths, 1);
    for (int head = 0; head < HEADS; head++)
        truths->has_truth[head] = learns_from(head, settings, sample);
    if (truths->has_truth[STAGE])
        truths->class_hash = hash_text(0, sample_class(sample, settings->stage.label, scratch));
    record->parts[0] = (Bytes){truths, sizeof *truths};
    return true;
}

/* The training samples that have each head's truth. One class is nothing to learn. */
static bool count_truths(Job *job, const Settings *settings, int64_t *counts, Error *error) {
    SCOPED Arena bulk = team_bulk_arena(job->team);
    uint64_t fingerprint = hash_text(settings->order.ranker.occlusion, settings->stage.label);
    Pass pass = {"kinds of truth", note_truths, settings, hash_mix(fingerprint, settings->tasks),
                 false};
    const Record *records;
    if (!job_extract(job, &pass, &bulk, &records, error))
        return false;
    int64_t extremes[2] = {INT64_MIN, INT64_MIN}; /* the highest class, and the lowest negated */
    for (size_t i = 0; i < job->count; i++) {
        const Truths *truths = records[i].parts[0].data;
        if (!in_folds(TRAINING_FOLDS, job->origins[i]))
            continue;
        for (int head = 0; head < HEADS; head++)
            counts[head] += (int64_t)truths->has_truth[head];
        int64_t class = (int64_t)(truths->class_hash >> 1);
        if (truths->has_truth[STAGE])
            extremes[0] = MAX(extremes[0], class), extremes[1] = MAX(extremes[1], -class);
    }
    job->team->sum(job->team, counts, HEADS);
    job->team->max(job->team, extremes, COUNT_OF(extremes));
    if (counts[STAGE] && extremes[0] == -extremes[1]) {
        job_say(job, "note: every sample has the same `%s`", settings->stage.label);
        counts[STAGE] = 0;
    }
    return true;
}

static bool announce(Job *job, const Settings *settings, const int64_t *counts, Error *error) {
    TaskSet learned = 0;
    for (int head = 0; head < HEADS; head++) {
        const char *task = HEAD_TABLE[head].task;
        if (counts[head])
            job_say(job, "%s: learns from %lld of %zu samples", task, (long long)counts[head],
                    job->total);
        else if (is_wanted(head, settings))
            job_say(job, "%s: left out, as the data has no truth for it", task);
        learned |= counts[head] ? task_set(task_named(task)) : 0;
    }
    return learned || fail(error, "no task has anything to learn from this data");
}

/* Order reads the depth head, so that must follow the adapters even where it has no truth. */
static bool fit_network(Job *job, NeuralSettings settings, const int64_t *counts, Section model,
                        Error *error) {
    Objectives objectives = counts[EDGES] ? LEARNS_CONTOURS : 0;
    if (counts[DEPTH])
        objectives |= LEARNS_DEPTH;
    else if (counts[ORDER] || counts[SCALE])
        objectives |= LEARNS_DEPTH | KEEPS_DEPTH;
    settings.frozen |= !counts[DEPTH] && !counts[EDGES];
    return neural_fit(job, &settings, objectives, model, error);
}

static bool train(Job *job, const Method *method, const void *given, Section model, Error *error) {
    const Settings *settings = given;
    int64_t counts[HEADS] = {0};
    if (!count_truths(job, settings, counts, error) || !announce(job, settings, counts, error) ||
        !fit_network(job, settings->order.neural, counts, model, error))
        return false;
    for (int head = 0; head < HEADS; head++) {
        if (!counts[head])
            continue;
        Section section = section_add(model, HEAD_TABLE[head].task);
        section_set(section, "{s:s, s:s}", "task", HEAD_TABLE[head].task, "method", method->name);
        if (!HEAD_TABLE[head].finish(job, settings_of(head, settings), section, error))
            return false;
        job_close_score(job, HEAD_TABLE[head].task, section);
    }
    return true;
}

static const Recipe RECIPE = {
    .train = train,
    .can_use = can_use,
    .options = {NEURAL_OPTIONS, OPTIONS},
    .settings_size = sizeof(Settings),
    .defaults = &DEFAULTS,
};

static const Method METHODS[] = {
    {"neural", "one pretrained encoder, fine-tuned, with a head for each task that has truth",
     &RECIPE, 0},
    {0},
};

const Trainer ALL_TRAINER = {
    .task = &ALL_TASKS,
    .methods = METHODS,
    .reads_depth_late = true,
    .truth = "depth, a mask or `stage`",
};
