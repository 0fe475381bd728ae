#include "train/order/published/paper.h"

#include "base/random.h"
#include "learn/svm.h"
#include "tasks/order/published/junction_field.h"
#include "train/edges/embed.h"
#include "train/order/examples.h"
#include "train/order/options.h"

/* A record holds these three parts for the boundaries, then for the junctions. */
enum { ROW_FEATURES, ROW_TARGETS, ROW_WEIGHTS, ROW_PARTS };

static void keep_floats(Bytes *part, const float *values, size_t count) {
    *part = (Bytes){values, count * sizeof *values};
}

/* Half of the rows are turned about, since ids may tell the order in the training data. */
static void label_boundaries(const Example *example, float *rows, size_t dims, Origin origin,
                             Arena *arena, Bytes *parts) {
    const SegmentGraph *graph = &example->view->graph;
    float *targets = NEW(arena, float, graph->boundary_count),
          *weights = NEW(arena, float, graph->boundary_count);
    Random random = {origin.id};
    size_t count = 0;
    for (int i = 0; i < graph->boundary_count; i++) {
        const Boundary *boundary = &graph->boundaries[i];
        Label label = example->labels[boundary->contact];
        if (label.weight == 0)
            continue;
        float sign = random_below(&random, 2) ? 1 : -1;
        for (size_t k = 0; k < dims; k++)
            rows[count * dims + k] = sign * rows[i * dims + k];
        targets[count] = label.first_in_front > 0.5F ? sign : -sign;
        weights[count++] = label.weight * (float)boundary->length /
                           (float)graph->contacts[boundary->contact].length;
    }
    keep_floats(&parts[ROW_FEATURES], rows, count * dims);
    keep_floats(&parts[ROW_TARGETS], targets, count);
    keep_floats(&parts[ROW_WEIGHTS], weights, count);
}

/* For each branch: 1 if its left segment is in front, -1 if behind, 0 if unknown. */
static void branch_truths(const Example *example, const Junction *junction, int truths[3]) {
    for (int i = 0; i < 3; i++) {
        Side side = junction->branches[i];
        Label label = example->labels[side_boundary(&example->view->graph, side)->contact];
        truths[i] =
            label.weight == 0 ? 0 : (int)toward_left(side, label.first_in_front > 0.5F ? 1 : -1);
    }
}

/* Each branch is in front, but for the one across from the front segment. */
static bool front_targets(const int truths[3], float *targets) {
    for (int front = 0; front < 3; front++)
        if (truths[front] > 0 && truths[(front + 2) % 3] < 0) {
            for (int i = 0; i < 3; i++)
                targets[i] = i == (front + 1) % 3 ? -1 : 1;
            return true;
        }
    return false;
}

/* An ordering costs the pairs that it gets wrong. Truth that is a cycle, or empty, teaches nothing.
 */
static bool ordering_costs(const int truths[3], float *costs) {
    float least = 3, most = 0;
    for (int ordering = 0; ordering < ORDERINGS; ordering++) {
        costs[ordering] = 0;
        for (int i = 0; i < 3; i++)
            costs[ordering] += truths[i] == -ordering_sign(ordering, i);
        least = MIN(least, costs[ordering]);
        most = MAX(most, costs[ordering]);
    }
    return least == 0 && most > 0;
}

static void label_junctions(const Example *example, PaperSetup setup, PaperRows rows, Arena *arena,
                            Bytes *parts) {
    bool ranks = setup.method != PAPER_PJF;
    size_t width = 3 * (size_t)paper_branch_dims(setup), each = ranks ? ORDERINGS : 3, count = 0;
    float *targets = NEW(arena, float, each *rows.triple_count);
    for (int i = 0; i < rows.triple_count; i++) {
        int truths[3];
        branch_truths(example, &example->view->graph.junctions[rows.triples[i]], truths);
        if ((ranks ? ordering_costs : front_targets)(truths, targets + count * each))
            memmove(rows.branches + count++ * width, rows.branches + i * width,
                    width * sizeof(float));
    }
    keep_floats(&parts[ROW_FEATURES], rows.branches, count * width);
    keep_floats(&parts[ROW_TARGETS], targets, count * each);
}

static bool extract_rows(const void *context, const Sample *sample, Origin origin, Arena *scratch,
                         Record *record, Error *error) {
    PaperSetup setup = *(const PaperSetup *)context;
    Example example;
    if (!example_read(sample, TRUTH_STATED, scratch, &example, error))
        return false;
    PaperRows rows = paper_rows(setup, example.view, scratch);
    if (rows.boundaries)
        label_boundaries(&example, rows.boundaries, paper_boundary_dims(setup), origin, scratch,
                         record->parts);
    if (rows.branches)
        label_junctions(&example, setup, rows, scratch, record->parts + ROW_PARTS);
    return true;
}

typedef struct {
    Job *job;
    PaperSetup setup;
    double c;
    const Record *records;
    Section final, tuned; /* the second never saw the held-out set */
} Training;

static bool fit(const Training *training, const ByteRows *rows, bool ranks,
                const SvmSettings *settings, SvmResult *result, Error *error) {
    Job *job = training->job;
    if (!ranks)
        return svm_binary(job->team, rows, settings, job->arena, result, error);
    int8_t mix[ORDERINGS][3]; /* the paper's sum of three differences */
    for (int i = 0; i < ORDERINGS * 3; i++)
        mix[i / 3][i % 3] = (int8_t)(2 - 2 * ORDERING_RANKS[i / 3][i % 3]);
    return svm_ranking(job->team, rows, (Ranking){3, ORDERINGS, *mix}, settings, job->arena, result,
                       error);
}

static bool train_part(const Training *training, bool of_junctions, Arena *bulk, Error *error) {
    Job *job = training->job;
    int dims = (of_junctions ? paper_branch_dims : paper_boundary_dims)(training->setup);
    if (!dims)
        return true;
    int first = of_junctions ? ROW_PARTS : 0;
    RowParts parts = {first + ROW_FEATURES, first + ROW_TARGETS, first + ROW_WEIGHTS};
    Rows rows = record_rows(job, training->records, parts, dims, bulk);
    bool ranks = of_junctions && training->setup.method != PAPER_PJF;
    SvmSettings settings =
        svm_defaults(of_junctions ? "junction SVM" : "boundary SVM", job->tuning);
    settings.c = training->c;
    ByteRows packed;
    SvmResult result;
    if (!byte_rows_pack(job->team, &rows, NULL, NULL, bulk, &packed, error) ||
        !fit(training, &packed, ranks, &settings, &result, error))
        return false;
    const char *name = of_junctions ? "branches" : "boundaries";
    Section section = section_add(training->final, name);
    linear_save(&result.model, section);
    svm_describe(&result, section);
    job_say(job, "%s: C %g, objective %.6g, duality gap %.2g after %d iterations", settings.name,
            result.c, result.objective, result.gap, result.iterations);
    settings.final = job->tuning.fit;
    if (training->c > 0 && job->tuning.fit != TRAINING_FOLDS &&
        !fit(training, &packed, ranks, &settings, &result, error))
        return false;
    linear_save(&result.tuned, section_add(training->tuned, name));
    return true;
}

static bool train_svms(Training *training, Error *error) {
    Job *job = training->job;
    Pass pass = {"junction and boundary features", extract_rows, &training->setup,
                 hash_mix(training->setup.method, training->setup.extended), false};
    SCOPED Arena bulk = team_bulk_arena(job->team);
    return job_extract(job, &pass, &bulk, &training->records, error) &&
           train_part(training, false, &bulk, error) && train_part(training, true, &bulk, error);
}

typedef struct {
    const Orderer *orderer;
    FoldSet held_out;
} Trial;

static bool extract_outcomes(const void *context, const Sample *sample, Origin origin,
                             Arena *scratch, Record *record, Error *error) {
    const Trial *trial = context;
    if (!in_folds(trial->held_out, origin))
        return true;
    Example example;
    if (!example_read(sample, TRUTH_STATED, scratch, &example, error))
        return false;
    const double *places;
    const float *scores = orderer_run(trial->orderer, example.view, scratch, &places).evidence;
    record->parts[0] =
        order_outcomes(&example.view->graph, example.labels, scores, places, scratch);
    return true;
}

static bool try_held_out(Job *job, Section tuned, Evaluation *evaluation, Error *error) {
    Trial trial = {.held_out = job->tuning.held_out};
    Pass pass = {"held-out orderings", extract_outcomes, &trial,
                 hash_mix(section_hash(tuned), trial.held_out), true};
    SCOPED Arena bulk = team_bulk_arena(job->team);
    const Record *records;
    if (!orderer_load(tuned, job->arena, &trial.orderer, error) ||
        !job_extract(job, &pass, &bulk, &records, error))
        return false;
    Bytes *outcomes = NEW(&bulk, Bytes, job->count);
    for (size_t i = 0; i < job->count; i++)
        outcomes[i] = records[i].parts[0];
    return evaluate_outcomes(job, outcomes, trial.held_out, evaluation, error);
}

enum { FEATURES_ALL, FEATURES_PAPER };

typedef struct {
    OrderSettings order;
    int features;
} Settings;

static const Option OPTIONS[] = {
    {"features", "all|paper", "`paper` keeps to the paper's features", OPTION_CHOICE,
     .offset = offsetof(Settings, features)},
    {0},
};

static bool train(Job *job, const Method *method, const void *given, Section model, Error *error) {
    const Settings *settings = given;
    PaperSetup setup = {method->variant, settings->features == FEATURES_ALL};
    Training training = {job, setup, settings->order.c, .final = model,
                         .tuned = model_file_new(job->arena)};
    if (!edges_embed(job, settings->order.edges, model, &(EdgeTraining){0}, error))
        return false;
    if (setup.method != PAPER_JA && !train_svms(&training, error))
        return false;
    Evaluation evaluations[MASK_KINDS] = {0};
    describe_orderer(training.tuned, method->name, setup.extended, evaluations);
    if (!try_held_out(job, training.tuned, &evaluations[MASK_GIVEN], error))
        return false;
    evaluations[MASK_AUTOMATIC] = evaluations[MASK_GIVEN];
    describe_orderer(model, method->name, setup.extended, evaluations);
    job_set_score(job, "accuracy", evaluations[MASK_GIVEN].accuracy, false);
    return true;
}

static bool can_use(const void *settings, const Sample *sample) {
    (void)settings;
    return has_labels(sample, TRUTH_STATED);
}

static bool check(const Method *method, const void *settings, Error *error) {
    return order_check(settings, method->variant != PAPER_JA, error);
}

const Recipe PAPER_RECIPE = {
    .train = train,
    .can_use = can_use,
    .options = {ORDER_OPTIONS, OPTIONS},
    .settings_size = sizeof(Settings),
    .check = check,
};
