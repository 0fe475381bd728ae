#include "train/depth/light/joint.h"

#include "base/numeric.h"
#include "base/random.h"
#include "tasks/camera.h"
#include "tasks/depth/method.h"
#include "tasks/order/truth.h"
#include "train/depth/light/coarse.h"
#include "train/depth/light/forests.h"
#include "train/depth/light/report.h"
#include "train/depth/mean.h"
#include "train/depth/validate.h"
#include "train/order/light/boosted.h"
#include "train/scene/light/estimator.h"

enum { RECORD_CUES, RECORD_TRUTH };
/* With fewer depth maps than this in a fold, nothing is held out. */
enum { LEAST_HELD_OUT = 8 };

/* A part that was not trained is zeroed. */
typedef struct {
    EdgeTraining edges;
    OrderTraining order;
    double field_of_view;
} Extraction;

typedef struct {
    int steps;
    const char *edges;
    bool no_order;
} Settings;

static const Option OPTIONS[] = {
    {"steps", "N", "steps of each coarse network (default: to suit the data)", OPTION_INT,
     offsetof(Settings, steps), .least = 1, .most = 1e7},
    {"edges", "MODEL|none", "reuse this boundary detector, or use superpixels (default: train one)",
     OPTION_TEXT, .offset = offsetof(Settings, edges)},
    {"no-order", NULL, "leave out the order of segments", OPTION_FLAG,
     .offset = offsetof(Settings, no_order)},
    {0},
};

static bool can_use(const void *settings, const Sample *sample) {
    (void)settings;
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
        for (int kind = 0; kind < MASK_COUNTS; kind++)
            counts[kind] += in_folds(TRAINING_FOLDS, job->origins[i]) &&
                            ((const bool *)records[i].parts[0].data)[kind];
    }
    arena_free(&bulk);
    job->team->sum(job->team, counts, MASK_COUNTS);
    return ok;
}

/* On a training photograph, the orderer's trees never saw its fold. The detector did, but is shown
 * the photograph upside down. */
static bool learn_segmenter(Job *job, const Settings *settings, Section model,
                            Extraction *extraction, uint64_t *fingerprint, Error *error) {
    int64_t masks[MASK_COUNTS] = {0};
    if (!count_masks(job, masks, error))
        return false;
    if ((settings->edges || masks[WITH_MASK]) &&
        !edges_embed(job, settings->edges, model, &extraction->edges, error))
        return false;
    *fingerprint = extraction->edges.fingerprint;
    if (!extraction->edges.by_fold[0] || settings->no_order || !masks[WITH_ORDER])
        return true;
    Section order = section_add(model, "order");
    if (!order_train(job, &extraction->edges, order, &extraction->order, error))
        return false;
    *fingerprint = hash_mix(*fingerprint, section_hash(order));
    return true;
}

/* Each member leaves out one fold, and the trees learn from its answers there. */
static FoldSet choose_folds(const Job *job, const Record *records, FoldSet unseen[MEMBERS]) {
    int64_t with_depth[FOLDS + 1] = {0};
    for (size_t i = 0; i < job->count; i++)
        with_depth[job->origins[i].fold] +=
            ((const ViewTruth *)records[i].parts[RECORD_TRUTH].data)->measured;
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
        const Bytes *parts = records[i].parts;
        items[i] = (TrainingView){job->origins[i], parts[RECORD_CUES].data,
                                  parts[RECORD_TRUTH].data, NULL};
        if (in_folds(answered, job->origins[i]))
            items[i].evidence = evidence_new(items[i].cues, scene->out_of_fold[i],
                                             scene->truths.classes.count, bulk);
    }

    Heads heads;
    if (!coarse_train(job->team, &views, steps, job->arena, &heads.coarse, error) ||
        !forests_train(job, &views, &heads, error))
        return false;
    heads_save(&heads, section_add(model, "heads"));
    return report_held_out(job, &views, model, error);
}

static bool train(Job *job, const Method *method, const void *given, Section model, Error *error) {
    (void)method;
    const Settings *settings = given;
    SceneTraining scene;
    Extraction extraction = {0};
    Pass pass = {
        .name = "depth cues", .extract = extract_view, .context = &extraction, .uses_fold = true};
    if (!depth_mean_train(job, model, error) ||
        !camera_load_default(model, &extraction.field_of_view, error) ||
        !scene_train(job, "stage", section_add(model, "scene"), &scene, error) ||
        !learn_segmenter(job, settings, model, &extraction, &pass.fingerprint, error))
        return false;
    pass.fingerprint = hash_bytes(pass.fingerprint, &extraction.field_of_view, sizeof(double));
    Arena bulk = team_bulk_arena(job->team);
    const Record *records;
    bool ok = job_extract(job, &pass, &bulk, &records, error) &&
              learn_heads(job, records, &scene, settings->steps, &bulk, model, error);
    arena_free(&bulk);
    return ok && depth_validate(job, model, error);
}

const Recipe JOINT_RECIPE = {
    .train = train,
    .can_use = can_use,
    .options = {OPTIONS},
    .settings_size = sizeof(Settings),
};
