#include "train/order/ranker.h"

#include "base/buffer.h"
#include "base/parallel.h"
#include "base/random.h"
#include "learn/boost.h"
#include "tasks/order/pair_cues.h"
#include "tasks/order/ranker.h"
#include "train/order/structure.h"
#include "train/order/warp.h"

/* A record has these parts for each kind of mask, and then for several warped views end to end. */
enum { RECORD_SIZES, RECORD_CONTACTS, RECORD_LABELS, RECORD_ROWS, VIEW_PARTS };
enum { WARPED = MASK_KINDS, WARPED_VIEWS = 4 };

typedef struct {
    int segment_count;
    float unit;
} Sizes;

/* Blocks and images run over this rank's samples with their own masks, then with automatic ones.
 * On a small set, blocks of warped views follow. */
typedef struct {
    Job *job;
    const RankerSettings *settings;
    Arena *bulk;
    int kinds;
    RowBlock *blocks;
    ScoredImage *images;
    float **log_odds;
    BinnedRows *binned;
    const Forest *forests[FOLDS + 1]; /* each without that fold; the last with all */
    Linear stages[MASK_KINDS];
    Evaluation evaluations[MASK_KINDS];
} Training;

/* On a small set, trees in shorter steps vary less from one seed to the next, and warped views make
 * its few pairs go further. */
static bool is_small(const Job *job) {
    enum { SMALL_SET = 250 };
    return job->total <= SMALL_SET;
}

static const Bytes *parts_of(const Record *record, size_t kind) {
    return record->parts + kind * VIEW_PARTS;
}

static Bytes rows_of(const RankerSettings *settings, const Example *example, Arena *arena) {
    View *view = example->view;
    if (settings->perception.perceive)
        settings->perception.perceive(settings->perception.state, &example->query, view, arena);
    size_t count = view->graph.contact_count;
    return (Bytes){pair_rows(view, pair_cues(view, arena), 0, (int)count, arena),
                   2 * count * pair_dims(view->perceived) * sizeof(float)};
}

static void keep_view(const RankerSettings *settings, const Example *example, Arena *arena,
                      Bytes *parts) {
    const SegmentGraph *graph = &example->view->graph;
    size_t count = graph->contact_count;
    Sizes sizes = {graph->segment_count, example->view->unit};
    parts[RECORD_SIZES] = (Bytes){NEW_COPY(arena, Sizes, &sizes, 1), sizeof sizes};
    parts[RECORD_CONTACTS] = (Bytes){graph->contacts, count * sizeof(Contact)};
    parts[RECORD_LABELS] = (Bytes){example->labels, count * sizeof(Label)};
    parts[RECORD_ROWS] = rows_of(settings, example, arena);
}

static void keep_warped(const RankerSettings *settings, const Example *plain, Random random,
                        Arena *arena, Bytes *parts) {
    Buffer labels = {.arena = arena}, rows = {.arena = arena};
    for (int i = 0; i < WARPED_VIEWS; i++) {
        Example warped = example_warped(plain, &random, arena);
        Bytes own = rows_of(settings, &warped, arena);
        buffer_append(&labels, warped.labels, warped.view->graph.contact_count * sizeof(Label));
        buffer_append(&rows, own.data, own.size);
    }
    parts[RECORD_LABELS] = buffer_bytes(&labels);
    parts[RECORD_ROWS] = buffer_bytes(&rows);
}

static bool extract_pairs(const void *context, const Sample *sample, Origin origin, Arena *scratch,
                          Record *record, Error *error) {
    const Training *training = context;
    const RankerSettings *settings = training->settings;
    const EdgeDetector *detector = settings->edges.by_fold[origin.fold];
    if (!has_labels(sample, settings->truth))
        return true;
    Example examples[MASK_KINDS];
    if (!example_read(sample, settings->truth, scratch, &examples[MASK_GIVEN], error) ||
        (detector &&
         !example_segmented(sample, &examples[MASK_GIVEN], detector, settings->detail,
                            settings->truth, scratch, &examples[MASK_AUTOMATIC], error)))
        return false;
    if (settings->perception.tokens && sample_has(sample, PART_DEPTH) &&
        origin.fold != FOLD_VALIDATE) {
        Query *query = &examples[MASK_GIVEN].query;
        query->tokens = settings->perception.tokens;
        query->shared->pass = NULL; /* the detector's */
        examples[MASK_AUTOMATIC].query = *query;
    }
    for (size_t kind = 0; kind < (detector ? MASK_KINDS : 1); kind++)
        keep_view(settings, &examples[kind], scratch, record->parts + kind * VIEW_PARTS);
    if (is_small(training->job))
        keep_warped(settings, &examples[MASK_GIVEN], (Random){origin.id}, scratch,
                    record->parts + (size_t)WARPED * VIEW_PARTS);
    return true;
}

static RowBlock block_of(const Bytes *parts, Origin origin, size_t kind, Arena *bulk) {
    origin.id = hash_mix(origin.id, kind);
    const Label *labels = parts[RECORD_LABELS].data;
    size_t count = parts[RECORD_LABELS].size / sizeof *labels;
    float *targets = NEW(bulk, float, 2 * count), *weights = NEW(bulk, float, 2 * count);
    for (size_t i = 0; i < count; i++) {
        targets[2 * i] = labels[i].first_in_front;
        targets[2 * i + 1] = 1 - labels[i].first_in_front;
        weights[2 * i] = weights[2 * i + 1] = labels[i].weight;
    }
    return (RowBlock){origin, 2 * count, parts[RECORD_ROWS].data, targets, weights};
}

static void adopt_image(Training *training, size_t index, const Bytes *parts) {
    Arena *bulk = training->bulk;
    size_t count = parts[RECORD_CONTACTS].size / sizeof(Contact);
    training->log_odds[index] = NEW(bulk, float, count);
    training->images[index] = (ScoredImage){.unit = 1, .log_odds = training->log_odds[index]};
    if (!count)
        return;
    const Sizes *sizes = parts[RECORD_SIZES].data;
    const Contact *contacts = NEW_COPY(bulk, Contact, parts[RECORD_CONTACTS].data, count);
    const Label *labels = NEW_COPY(bulk, Label, parts[RECORD_LABELS].data, count);
    training->images[index] = (ScoredImage){
        graph_of_contacts(sizes->segment_count, contacts, (int)count, bulk), sizes->unit, labels,
        training->log_odds[index], training->settings->perception.perceive};
}

static bool gather_pairs(Training *training, Arena *features, Error *error) {
    Job *job = training->job;
    const RankerSettings *settings = training->settings;
    size_t count = job->count * training->kinds;
    training->blocks = NEW(training->bulk, RowBlock, count + job->count);
    training->images = NEW(training->bulk, ScoredImage, count);
    training->log_odds = NEW(training->bulk, float *, count);
    uint64_t fingerprint =
        hash_mix(hash_mix(settings->truth, is_small(job)),
                 hash_mix(settings->edges.fingerprint, settings->perception.fingerprint));
    fingerprint = hash_bytes(fingerprint, &settings->detail, sizeof settings->detail);
    fingerprint = hash_mix(fingerprint, settings->perception.tokens);
    Pass pass = {"pair cues", extract_pairs, training, fingerprint,
                 training->kinds > 1 || settings->perception.tokens};
    const Record *records;
    if (!job_extract(job, &pass, features, &records, error))
        return false;
    int64_t usable = 0;
    for (size_t i = 0; i < count; i++) {
        size_t kind = i / job->count, sample = i % job->count;
        const Bytes *parts = parts_of(&records[sample], kind);
        training->blocks[i] = block_of(parts, job->origins[sample], kind, training->bulk);
        adopt_image(training, i, parts);
        usable += parts[RECORD_SIZES].size > 0;
    }
    if (!team_total(job->team, usable))
        return fail(error, "no sample has a mask with `order` or depth");
    for (size_t i = 0; is_small(job) && i < job->count; i++)
        training->blocks[count++] =
            block_of(parts_of(&records[i], WARPED), job->origins[i], WARPED, training->bulk);
    int dims = pair_dims(settings->perception.shape);
    return boost_bin(job->team, &(Rows){training->blocks, count, dims}, training->bulk,
                     &training->binned, error);
}

static BoostSettings tree_settings(const Job *job) {
    BoostSettings settings = boost_defaults("pair trees", LOSS_LOGISTIC);
    settings.trees = 1000;
    settings.depth = 5;
    settings.learning_rate = is_small(job) ? 0.04 : 0.08;
    settings.row_share = 0.4;
    settings.feature_share = 0.15;
    settings.l2 = is_small(job) ? 2 : 10;
    settings.least_leaf_weight = 1;
    settings.patience = is_small(job) ? 100 : 60;
    settings.seed = job->seed;
    return settings;
}

/* Each fold stops early on its own held-out rows, and their mean length sets the final one's. */
static bool grow_forests(Training *training, Error *error) {
    enum { LEAST_TREES = 30 };
    Job *job = training->job;
    BoostSettings settings = tree_settings(job);
    int total = 0, validated = 0;
    for (int fold = 0; fold <= FOLDS; fold++) {
        FoldSet held_out = fold < FOLDS ? 1U << fold : 0;
        int64_t own = 0;
        for (size_t i = 0; i < job->count; i++)
            own += in_folds(held_out, job->origins[i]) && training->blocks[i].count;
        BoostSettings now = settings;
        now.name = fold < FOLDS
                       ? arena_printf(job->arena, "pair trees, fold %d of %d", fold + 1, FOLDS)
                       : now.name;
        if (!team_total(job->team, own))
            now.trees = MAX(LEAST_TREES, total * FOLDS / (FOLDS - 1) / MAX(validated, 1));
        BoostResult result;
        if (!boost_train(job->team, training->binned, (Split){TRAINING_FOLDS & ~held_out, held_out},
                         &now, job->arena, &result, error))
            return false;
        training->forests[fold] = result.forest;
        if (!isnan(result.held_out_loss)) {
            total += result.trees;
            validated++;
        }
    }
    return true;
}

static bool score_block(void *context, size_t index, Arena *scratch, Error *error) {
    (void)error;
    const Training *training = context;
    const RowBlock *block = &training->blocks[index];
    float *scores = NEW(scratch, float, block->count);
    boost_scores(training->binned, training->forests[block->origin.fold], index, scores);
    memcpy(training->log_odds[index], opposed_scores(scores, (int)block->count / 2, scratch),
           block->count / 2 * sizeof *scores);
    return true;
}

static void note_accuracy(const Job *job, Section summary, const char *kind, const char *stage,
                          double accuracy) {
    if (isnan(accuracy))
        return;
    section_set(summary, "{s:f}", arena_printf(job->arena, "%s_%s", kind, stage), accuracy);
    job_say(job, "out-of-fold accuracy of the %s on %s segments: %.4f", stage, kind, accuracy);
}

static bool fit_stage(Training *training, MaskKind kind, Section summary, Error *error) {
    Job *job = training->job;
    const ScoredImage *images = training->images + kind * job->count;
    const char *name = MASK_KIND_NAMES[kind];
    Evaluation *evaluation = &training->evaluations[kind];
    if (!structure_evaluate(job, images, NULL, TRAINING_FOLDS, evaluation, error))
        return false;
    note_accuracy(job, summary, name, "trees", evaluation->accuracy);
    if (!training->settings->structured)
        return true;
    SvmResult result;
    if (!structure_train(job, images, training->settings->c, &result, error) ||
        !structure_evaluate(job, images, &result.model, TRAINING_FOLDS, evaluation, error))
        return false;
    training->stages[kind] = result.model;
    svm_describe(&result, section_add(summary, arena_printf(job->arena, "%s_svm", name)));
    job_say(
        job,
        "structured SVM: C %g, objective %.6g, approximate duality gap %.2g after %d iterations",
        result.c, result.objective, result.gap, result.iterations);
    note_accuracy(job, summary, name, "structure", evaluation->accuracy);
    return true;
}

static void save(const Training *training, const Forest *forest, Section section) {
    describe_orderer(section, training->settings->method, true, training->evaluations);
    forest_save(forest, section_add(section, "trees"));
    if (!training->settings->structured)
        return;
    Section stages = section_add(section, "structure");
    for (int kind = 0; kind < MASK_KINDS; kind++)
        linear_save(&training->stages[kind], section_add(stages, MASK_KIND_NAMES[kind]));
}

/* Also gives the accuracy on the held-out set's own masks, or NaN. */
static bool learn(Training *training, Section section, double *accuracy, Error *error) {
    Job *job = training->job;
    SCOPED Arena bulk = team_bulk_arena(job->team);
    training->bulk = &bulk;
    training->kinds = training->settings->edges.by_fold[0] ? MASK_KINDS : 1;
    Arena features = team_bulk_arena(job->team);
    bool ok = gather_pairs(training, &features, error);
    arena_free(&features);
    if (!ok || !grow_forests(training, error) ||
        !team_agree(job->team,
                    parallel_for(job->count * training->kinds, score_block, training, error),
                    error))
        return false;
    Section summary = section_add(section, "out_of_fold");
    for (int kind = 0; kind < MASK_KINDS; kind++) {
        if (kind < training->kinds && !fit_stage(training, kind, summary, error))
            return false;
        if (kind >= training->kinds || isnan(training->evaluations[kind].accuracy)) {
            training->stages[kind] = training->stages[MASK_GIVEN];
            training->evaluations[kind] = training->evaluations[MASK_GIVEN];
        }
    }
    save(training, training->forests[FOLDS], section);
    Evaluation held_out;
    const Linear *stage = training->settings->structured ? &training->stages[MASK_GIVEN] : NULL;
    ok = structure_evaluate(job, training->images, stage, job->tuning.held_out, &held_out, error);
    *accuracy = ok ? held_out.accuracy : NAN;
    return ok;
}

bool ranker_train(Job *job, const RankerSettings *settings, Section section,
                  const Orderer **by_fold, double *accuracy, Error *error) {
    Training training = {.job = job, .settings = settings};
    bool ok = learn(&training, section, accuracy, error);
    for (int fold = 0; ok && by_fold && fold <= FOLDS; fold++) {
        Section own = model_file_new(job->arena);
        save(&training, training.forests[fold], own);
        ok = orderer_load(own, job->arena, &by_fold[fold], error);
    }
    return ok;
}
