#include "train/edges/threshold.h"

#include "base/random.h"
#include "train/edges/examples.h"

/* The thresholds tried are 1, 2, ... over THRESHOLDS + 1. */
enum { THRESHOLDS = 19 };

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
    const Hierarchy *hierarchy = edge_detect_query(trial->detector, &masked.query, scratch);
    double *coverings = NEW(scratch, double, THRESHOLDS + 1);
    coverings[THRESHOLDS] = 1; /* counts the samples */
    for (int i = 0, count; i < THRESHOLDS; i++) {
        LabelMap segments = hierarchy_segments(hierarchy, (float)threshold_at(i), scratch, &count);
        coverings[i] = segment_covering(masked.truth, sample->notes.void_id, segments, scratch);
    }
    if (!isnan(coverings[0]))
        record->parts[0] = (Bytes){coverings, (THRESHOLDS + 1) * sizeof *coverings};
    return true;
}

/* Its neighbours vote for a threshold too, as a small set gives a ragged curve. */
bool threshold_train(Job *job, EdgeDetector *detector, double *covering, Error *error) {
    detector->threshold = 0.5;
    Arena bulk = team_bulk_arena(job->team);
    Section draft = model_file_new(&bulk);
    edge_detector_save(detector, draft);
    Trial trial = {detector, job->tuning.held_out};
    Pass pass = {"thresholds", keep_coverings, &trial, hash_mix(section_hash(draft), trial.folds),
                 true};
    double sums[THRESHOLDS + 1] = {0}, most = 0;
    bool ok = job_sum(job, &pass, sums, THRESHOLDS + 1, error);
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

bool edges_finish(Job *job, const char *method, const void *state, Section model, Error *error) {
    EdgeDetector detector = {.method = edge_method_named(method), .state = state};
    double covering;
    if (!threshold_train(job, &detector, &covering, error))
        return false;
    edge_detector_save(&detector, model);
    section_set(section_add(model, "features"), "{s:i}", "working_pixels", EDGE_WORKING_PIXELS);
    job_set_score(job, "covering", covering, false);
    return true;
}
