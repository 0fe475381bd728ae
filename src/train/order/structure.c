#include "train/order/structure.h"

#include "base/parallel.h"
#include "tasks/order/ranker.h"

/* The solver gives a sample to one thread at a time, so each has its own workspace. */
typedef struct {
    const ScoredImage *image;
    Sorter *sorter;
    float *scores;
} Workspace;

typedef struct {
    const ScoredImage *images;
    ByteRows rows;
    Workspace *workspaces;
} Problem;

static int true_sign(const Workspace *work, size_t contact) {
    return work->image->labels[contact].first_in_front > 0.5F ? 1 : -1;
}

/* The margin of a contact's true relation over the opposite one. */
static float true_margin(const Workspace *work, const SsvmSample *sample, size_t contact) {
    return (float)true_sign(work, contact) *
           (work->image->log_odds[contact] + sample->scores[2 * contact] -
            sample->scores[2 * contact + 1]);
}

/* The best order when each wrong pair earns `cost`. */
static const double *best_order(const Workspace *work, const SsvmSample *sample, float cost) {
    for (size_t i = 0; i < sample->groups; i++)
        work->scores[i] = (float)(sample->weights[i] * true_sign(work, i)) *
                          (true_margin(work, sample, i) - cost);
    return sorter_run(work->sorter, work->scores, SORT_POLISH);
}

static bool is_wrong(const Workspace *work, const double *places, size_t contact) {
    return first_in_front(&work->image->graph.contacts[contact], places) !=
           (true_sign(work, contact) > 0);
}

static const Workspace *workspace_of(const Problem *problem, const SsvmSample *sample) {
    return &problem->workspaces[sample->block - problem->rows.rows.blocks];
}

static double most_violated(const void *context, const SsvmSample *sample, int16_t *coefficients) {
    const Workspace *work = workspace_of(context, sample);
    const double *places = best_order(work, sample, 1);
    double fixed = 0, violation = 0;
    for (size_t i = 0; i < sample->groups; i++) {
        int weight = is_wrong(work, places, i) ? sample->weights[i] : 0;
        coefficients[2 * i] = (int16_t)(-weight * true_sign(work, i));
        coefficients[2 * i + 1] = (int16_t)(weight * true_sign(work, i));
        fixed += weight * (1.0 - true_sign(work, i) * (double)work->image->log_odds[i]);
        violation += weight * (1.0 - true_margin(work, sample, i));
    }
    if (violation > 0)
        return fixed;
    memset(coefficients, 0, 2 * sample->groups * sizeof *coefficients); /* the truth itself */
    return 0;
}

static double prediction_cost(const void *context, const SsvmSample *sample) {
    const Workspace *work = workspace_of(context, sample);
    const double *places = best_order(work, sample, 0);
    double cost = 0;
    for (size_t i = 0; i < sample->groups; i++)
        cost += is_wrong(work, places, i) ? sample->weights[i] : 0;
    return cost;
}

static void fill_context(const void *context, size_t block, float *features, Arena *scratch) {
    const ScoredImage *image = &((const Problem *)context)->images[block];
    memcpy(features, context_rows(&image->graph, image->log_odds, image->unit, scratch),
           2 * (size_t)image->graph.contact_count * CONTEXT_DIMS * sizeof *features);
}

/* The stage's gains are small beside the noise of one fold, so every fold is held out in turn.
 * Even that is noise on a few hundred pairs, where C is therefore kept low. */
static bool choose_c(Team *team, const SsvmProblem *problem, Arena *bulk, SvmSettings *settings,
                     Error *error) {
    static const double CHOICES[] = {2, 16, 128, 1024};
    enum { PAIRS_TO_A_UNIT_OF_C = 32 };
    int64_t pairs = 0;
    for (size_t i = 0; i < problem->rows->rows.block_count; i++)
        pairs += (int64_t)problem->rows->rows.blocks[i].count / 2;
    pairs = team_total(team, pairs);
    size_t choices = 1;
    while (choices < COUNT_OF(CHOICES) && CHOICES[choices] * PAIRS_TO_A_UNIT_OF_C <= (double)pairs)
        choices++;
    double errors[COUNT_OF(CHOICES)] = {0};
    for (int fold = 0; choices > 1 && fold < FOLDS; fold++) {
        Ssvm *solver = ssvm_new(team, problem, bulk);
        for (size_t i = 0; i < choices; i++) {
            SsvmOutcome outcome;
            if (!ssvm_solve(solver, "choosing the structured SVM's C",
                            TRAINING_FOLDS & ~(1U << fold), CHOICES[i], settings->tolerance,
                            &outcome, error))
                return false;
            errors[i] += fmax(ssvm_error(solver, 1U << fold), 0); /* an empty fold's is NaN */
        }
    }
    size_t best = 0;
    for (size_t i = 1; i < choices; i++)
        best = errors[i] < errors[best] ? i : best;
    settings->c = CHOICES[best];
    return true;
}

bool structure_train(Job *job, const ScoredImage *images, double c, SvmResult *result,
                     Error *error) {
    SCOPED Arena bulk = team_bulk_arena(job->team);
    Problem problem = {.images = images, .workspaces = NEW(&bulk, Workspace, job->count)};
    RowBlock *blocks = NEW(&bulk, RowBlock, job->count);
    for (size_t i = 0; i < job->count; i++) {
        size_t count = images[i].graph.contact_count;
        float *weights = NEW(&bulk, float, count);
        for (size_t k = 0; k < count; k++)
            weights[k] = images[i].labels[k].weight;
        blocks[i] = (RowBlock){job->origins[i], 2 * count, .weights = weights};
        problem.workspaces[i] =
            (Workspace){&images[i], sorter_new(&images[i].graph, &bulk), NEW(&bulk, float, count)};
    }
    SsvmProblem whole = {&problem.rows, 1, 2, most_violated, prediction_cost, &problem};
    SvmSettings settings = svm_defaults("structured SVM", job->tuning);
    settings.c = c;
    settings.tolerance = 0.001;
    return byte_rows_pack(job->team, &(Rows){blocks, job->count, CONTEXT_DIMS}, fill_context,
                          &problem, &bulk, &problem.rows, error) &&
           (c > 0 || choose_c(job->team, &whole, &bulk, &settings, error)) &&
           svm_train(job->team, &whole, &settings, job->arena, result, error);
}

typedef struct {
    const ScoredImage *images;
    const Linear *stage;
    Outcome **storage;
    Bytes *outcomes;
} Trial;

static bool evaluate_image(void *context, size_t index, Arena *scratch, Error *error) {
    (void)error;
    const Trial *trial = context;
    const ScoredImage *image = &trial->images[index];
    const SegmentGraph *graph = &image->graph;
    const float *scores = image->log_odds;
    if (trial->stage)
        scores = stage_scores(trial->stage, graph, scores, image->unit, scratch);
    const double *places = sorter_run(sorter_new(graph, scratch), scores, SORT_POLISH);
    const float *evidence = image->confides_in_trees ? image->log_odds : scores;
    Bytes found = order_outcomes(graph, image->labels, evidence, places, scratch);
    trial->outcomes[index] =
        (Bytes){memcpy(trial->storage[index], found.data, found.size), found.size};
    return true;
}

bool structure_evaluate(Job *job, const ScoredImage *images, const Linear *stage, FoldSet folds,
                        Evaluation *evaluation, Error *error) {
    SCOPED Arena bulk = team_bulk_arena(job->team);
    Trial trial = {images, stage, NEW(&bulk, Outcome *, job->count), NEW(&bulk, Bytes, job->count)};
    for (size_t i = 0; i < job->count; i++)
        trial.storage[i] = NEW(&bulk, Outcome, images[i].graph.contact_count);
    return team_agree(job->team, parallel_for(job->count, evaluate_image, &trial, error), error) &&
           evaluate_outcomes(job, trial.outcomes, folds, evaluation, error);
}
