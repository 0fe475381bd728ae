#include "train/depth/light/joint.h"

#include "base/numeric.h"
#include "base/random.h"
#include "tasks/camera.h"

#include "tasks/depth/method.h"
#include "tasks/order/truth.h"
#include "train/depth/light/coarse.h"
#include "train/depth/light/forests.h"
#include "train/depth/light/report.h"
#include "train/order/trainer.h"
#include "train/scene/light/estimator.h"

#include <string.h>

enum { RECORD_CUES, RECORD_TRUTH };
/* With fewer depth maps than this in a fold, nothing is held out. */
enum { LEAST_HELD_OUT = 8 };

/* A part that was not trained is zeroed. */
typedef struct {
    EdgeTraining edges;
    OrderTraining order;
    double field_of_view;
} Extraction;

bool joint_can_use(const Sample *sample) {
    const Notes *notes = &sample->notes;
    return sample_has(sample, PART_DEPTH) || sample_has(sample, PART_SEGMENTS) || notes->stage ||
           !isnan(notes->mean_depth) || !isnan(notes->horizon);
}

static bool extract_view(const void *context, const Sample *sample, Origin origin, Arena *scratch,
                         Record *record, Error *error) {
    const Extraction *extraction = context;
    Image photo;
    if (!sample_photo(sample, DEPTH_LEAST_PIXELS, scratch, &photo, error))
        return false;
    Segmenter segmenter = {extraction->edges.by_fold[origin.fold],
                           extraction->order.by_fold[origin.fold]};
    Size full = {sample->width, sample->height};
    Camera camera =
        camera_resolve(sample->camera, full.width, full.height, extraction->field_of_view);
    DepthView view = depth_view_new(segmenter, photo, full, camera, scratch);
    Cues *cues = NEW(scratch, Cues, 1);
    ViewTruth *truth = NEW_ZERO(scratch, ViewTruth, 1);
    cues_measure(&view, scratch, cues);
    record->parts[RECORD_CUES] = (Bytes){cues, sizeof *cues};
    record->parts[RECORD_TRUTH] = (Bytes){truth, sizeof *truth};
    return truth_read(sample, cues->grid, scratch, truth, error);
}

enum { WITH_MASK, WITH_ORDER, MASK_COUNTS };

static bool note_mask(const void *context, const Sample *sample, Origin origin, Arena *scratch,
                      Record *record, Error *error) {
    (void)context, (void)origin, (void)error;
    bool has[MASK_COUNTS] = {sample_has(sample, PART_SEGMENTS), order_has_truth(sample)};
    record->parts[0] = (Bytes){NEW_COPY(scratch, bool, has, MASK_COUNTS), sizeof has};
    return true;
}

static bool count_masks(Job *job, int64_t counts[MASK_COUNTS], Error *error) {
    Arena bulk = team_bulk_arena(job->team);
    const Record *records;
    bool ok =
        job_extract(job, &(Pass){.name = "masks", .extract = note_mask}, &bulk, &records, error);
    for (size_t i = 0; ok && i < job->count; i++) {
        parallel_pace();
        for (int kind = 0; kind < MASK_COUNTS; kind++)
            counts[kind] += in_folds(TRAINING_FOLDS, job->origins[i]) &&
                            ((const bool *)records[i].parts[0].data)[kind];
    }
    arena_free(&bulk);
    job->team->sum(job->team, counts, MASK_COUNTS);
    return ok;
}

/* Each part sees only out-of-fold output of the one before it. */
static bool learn_segmenter(Job *job, const DepthSettings *settings, Section model,
                            Extraction *extraction, uint64_t *fingerprint, Error *error) {
    int64_t masks[MASK_COUNTS] = {0};
    if (!count_masks(job, masks, error))
        return false;
    if (settings->edges ? strcmp(settings->edges, "none") == 0 : !masks[WITH_MASK])
        return true;
    Section edges = section_add(model, "edges");
    if (!(settings->edges ? edges_reuse(job, settings->edges, edges, &extraction->edges, error)
                          : edges_train(job, edges, &extraction->edges, error)))
        return false;
    *fingerprint = extraction->edges.fingerprint;
    if (settings->no_order || !masks[WITH_ORDER])
        return true;
    Section order = section_add(model, "order");
    if (!order_train(job, &extraction->edges, *fingerprint, order, &extraction->order, error))
        return false;
    *fingerprint = hash_mix(*fingerprint, section_hash(order));
    return true;
}

/* Each member leaves out one fold, and the trees learn from its answers there. */
static FoldSet choose_folds(const Job *job, const Record *records, FoldSet unseen[MEMBERS]) {
    int64_t with_depth[FOLDS + 1] = {0};
    for (size_t i = 0; i < job->count; i++) {
        parallel_pace();
        with_depth[job->origins[i].fold] +=
            ((const ViewTruth *)records[i].parts[RECORD_TRUTH].data)->measured;
    }
    job->team->sum(job->team, with_depth, FOLDS);
    bool enough = true;
    for (int member = 0; member < MEMBERS; member++)
        enough &= with_depth[member] >= LEAST_HELD_OUT;
    for (int member = 0; member < MEMBERS; member++)
        unseen[member] = enough ? 1U << member : 0;
    return (enough ? ALL_MEMBERS : TRAINING_FOLDS) | 1U << FOLD_VALIDATE;
}

static bool learn_heads(Job *job, const Record *records, const SceneTraining *scene, int steps,
                        Arena *bulk, Section model, Error *error) {
    TrainingView *items = NEW(bulk, TrainingView, job->count);
    ViewSet views = {.count = job->count, .items = items, .seed = job->seed};
    FoldSet answered = choose_folds(job, records, views.unseen);
    for (size_t i = 0; i < job->count; i++) {
        parallel_pace();
        const Bytes *parts = records[i].parts;
        items[i] = (TrainingView){job->origins[i], parts[RECORD_CUES].data,
                                  parts[RECORD_TRUTH].data, NULL};
        if (in_folds(answered, job->origins[i]))
            items[i].evidence =
                evidence_new(items[i].cues, scene->out_of_fold[i], scene->classes.count, bulk);
    }

    Heads heads;
    if (!coarse_train(job->team, &views, steps, job->arena, &heads.coarse, error) ||
        !forests_train(job, &views, &heads, error))
        return false;
    heads_save(&heads, section_add(model, "heads"));
    return report_held_out(job, &views, model, error);
}

bool joint_learn(Job *job, const DepthBasis *basis, Section model, Error *error) {
    SceneTraining scene;
    Extraction extraction = {.field_of_view = basis->field_of_view};
    Pass pass = {
        .name = "depth cues", .extract = extract_view, .context = &extraction, .uses_fold = true};
    if (!scene_train(job, "stage", section_add(model, "scene"), &scene, error) ||
        !learn_segmenter(job, basis->settings, model, &extraction, &pass.fingerprint, error))
        return false;
    pass.fingerprint = hash_bytes(pass.fingerprint, &extraction.field_of_view, sizeof(double));
    Arena bulk = team_bulk_arena(job->team);
    const Record *records;
    bool ok = job_extract(job, &pass, &bulk, &records, error) &&
              learn_heads(job, records, &scene, basis->settings->steps, &bulk, model, error);
    arena_free(&bulk);
    return ok;
}
