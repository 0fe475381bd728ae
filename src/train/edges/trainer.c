#include "train/edges/trainer.h"

#include "base/random.h"
#include "tasks/edges/task.h"
#include "train/edges/parts.h"

#include <string.h>

/* The thresholds tried are 1, 2, ... over THRESHOLDS + 1. */
enum { THRESHOLDS = 19 };

typedef struct {
    int steps;
} EdgeSettings;

static double threshold_at(int index) {
    return (index + 1.0) / (THRESHOLDS + 1);
}

typedef struct {
    const EdgeDetector *detector;
    FoldSet folds;
} Trial;

static bool keep_coverings(const void *context, const Sample *sample, Origin origin, Arena *scratch,
                           Record *record, Error *error) {
    const Trial *trial = context;
    MaskedPhoto masked = {0};
    if (in_folds(trial->folds, origin) && !masked_photo_read(sample, scratch, &masked, error))
        return false;
    if (!masked.truth.ids)
        return true;
    const Hierarchy *hierarchy = edge_detect(trial->detector, masked.photo, scratch);
    double *coverings = NEW(scratch, double, THRESHOLDS);
    for (int i = 0, count; i < THRESHOLDS; i++) {
        LabelMap segments = hierarchy_segments(hierarchy, (float)threshold_at(i), scratch, &count);
        coverings[i] = segment_covering(masked.truth, sample->notes.void_id, segments, scratch);
    }
    if (!isnan(coverings[0]))
        record->parts[0] = (Bytes){coverings, THRESHOLDS * sizeof *coverings};
    return true;
}

/* The last term counts the samples. */
static void add_coverings(void *context, size_t sample, double *terms, Arena *scratch) {
    (void)scratch;
    Bytes coverings = (*(const Record **)context)[sample].parts[0];
    if (coverings.size) {
        memcpy(terms, coverings.data, coverings.size);
        terms[THRESHOLDS] = 1;
    }
}

/* Takes the threshold whose segments cover the held-out ones best. Its neighbours vote too, as
 * a small set gives a ragged curve. Without held-out masks it stays, and `covering` is NaN. */
static bool learn_threshold(Job *job, EdgeDetector *detector, double *covering, Error *error) {
    Arena bulk = team_bulk_arena(job->team);
    Section draft = model_file_new(&bulk);
    edge_detector_save(detector, draft);
    Trial trial = {detector, job->tuning.held_out};
    Pass pass = {"thresholds", keep_coverings, &trial, hash_mix(section_hash(draft), trial.folds),
                 true};
    const Record *records;
    double sums[THRESHOLDS + 1] = {0}, most = 0;
    bool ok = job_extract(job, &pass, &bulk, &records, error) &&
              team_sum_samples(job->team, job->count, add_coverings, (void *)&records, sums,
                               THRESHOLDS + 1, error);
    arena_free(&bulk);
    *covering = NAN;
    for (int i = 1; i + 1 < THRESHOLDS; i++) {
        double votes = sums[i - 1] + sums[i] + sums[i + 1];
        if (votes > most) {
            most = votes;
            detector->threshold = threshold_at(i);
            *covering = sums[i] / sums[THRESHOLDS];
        }
    }
    return ok;
}

static bool learn(Job *job, EdgeMethod method, int steps, EdgeDetector *detector, double *covering,
                  Error *error) {
    *detector = (EdgeDetector){.method = method, .threshold = 0.5};
    bool ok = method == EDGES_CASCADE
                  ? contours_train(job, steps, &detector->cascade.network, error) &&
                        rounds_train(job, &detector->cascade, error)
                  : published_train(job, method, &detector->published, error);
    return ok && learn_threshold(job, detector, covering, error);
}

/* `seen` are the folds that its network may have been trained on. */
static void offer_by_fold(const EdgeDetector *detector, Section section, FoldSet seen, Arena *arena,
                          EdgeTraining *training) {
    training->fingerprint = hash_mix(section_hash(section), seen);
    EdgeDetector *upside_down = NEW_COPY(arena, EdgeDetector, detector, 1);
    upside_down->cascade.upside_down = true;
    for (int fold = 0; fold <= FOLDS; fold++)
        training->by_fold[fold] = in_folds(seen, (Origin){.fold = fold}) ? upside_down : detector;
}

bool edges_train(Job *job, Section section, EdgeTraining *training, Error *error) {
    EdgeDetector *detector = NEW(job->arena, EdgeDetector, 1);
    double covering;
    if (!learn(job, EDGES_CASCADE, 0, detector, &covering, error))
        return false;
    edge_detector_save(detector, section);
    offer_by_fold(detector, section, job->tuning.fit, job->arena, training);
    return true;
}

static bool read_detector(const char *path, Arena *arena, Section *section,
                          const EdgeDetector **detector, Error *error) {
    if (!model_file_read(path, arena, section, error))
        return false;
    if (section_has(*section, "edges") && !section_find(*section, "edges", section, error))
        return fail_in(error, "%s", path);
    if (!json_object_get(section->json, "detector"))
        return fail(error, "%s: holds no boundary detector; make one with `strata-train edges`",
                    path);
    return edge_detector_load(*section, arena, detector, error) || fail_in(error, "%s", path);
}

bool edges_reuse(Job *job, const char *path, Section section, EdgeTraining *training,
                 Error *error) {
    Section source;
    const EdgeDetector *detector = NULL;
    if (!team_agree(job->team, read_detector(path, job->arena, &source, &detector, error), error))
        return false;
    edge_detector_save(detector, section);
    offer_by_fold(detector, section, TRAINING_FOLDS, job->arena, training);
    return true;
}

static bool train(Job *job, const Method *method, const void *settings, Section model,
                  Error *error) {
    EdgeDetector detector;
    double covering;
    if (!learn(job, method->variant, ((const EdgeSettings *)settings)->steps, &detector, &covering,
               error))
        return false;
    edge_detector_save(&detector, model);
    section_set(section_add(model, "features"), "{s:i}", "working_pixels", EDGE_WORKING_PIXELS);
    if (!isnan(covering))
        job_set_score(job, "covering", covering, false);
    return true;
}

static bool check(const Method *method, const void *settings, Error *error) {
    if (method->variant != EDGES_CASCADE && ((const EdgeSettings *)settings)->steps)
        return fail_usage(error, "--steps is for the method cascade, not %s", method->name);
    return true;
}

static bool can_use(const Method *method, const void *settings, const Sample *sample) {
    (void)method, (void)settings;
    return sample_has(sample, PART_SEGMENTS);
}

static const Method METHODS[] = {
    {"cascade", "a contour network, a watershed, and rounds of merging by boosted trees", train,
     EDGES_CASCADE},
    {"bfeat", "an SVM on the boundary features of a watershed's edges", train, EDGES_BFEAT},
    {"pfeat", "bfeat, with histograms of dense SIFT words", train, EDGES_PFEAT},
    {"graph", "pfeat, with an MRF for continuity", train, EDGES_GRAPH},
    {"loop", "pfeat, with closed loops and long edges", train, EDGES_LOOP},
    {0},
};

static const Option OPTIONS[] = {
    {.name = "steps",
     .value = "N",
     .help = "steps of the contour network's training (default: by the data, up to 4000)",
     .kind = OPTION_INT,
     .offset = offsetof(EdgeSettings, steps),
     .least = 1,
     .most = 1e7},
    {0},
};

static const EdgeSettings DEFAULT_SETTINGS = {0};

const Trainer EDGES_TRAINER = {
    .task = &EDGES_TASK,
    .methods = METHODS,
    .options = OPTIONS,
    .default_settings = &DEFAULT_SETTINGS,
    .settings_size = sizeof(EdgeSettings),
    .check = check,
    .can_use = can_use,
    .truth = "a mask",
};
