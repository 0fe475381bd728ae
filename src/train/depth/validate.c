#include "train/depth/validate.h"

#include "tasks/depth/method.h"

static bool score_sample(const void *predictor, const Sample *sample, Origin origin, Arena *scratch,
                         Record *record, Error *error) {
    if (origin.fold != FOLD_VALIDATE || !sample_has(sample, PART_DEPTH))
        return true;
    Query query;
    Prediction prediction;
    Tally tally = {.arena = scratch};
    if (!query_from_sample(&DEPTH_TASK, sample, scratch, &query, error) ||
        !DEPTH_TASK.predict(predictor, &query, scratch, &prediction, error) ||
        !DEPTH_TASK.score(predictor, sample, &prediction, &(ScoreSettings){0}, &tally, error))
        return false;
    double mean_error = tally_mean(&tally, "log10");
    if (!isnan(mean_error))
        record->parts[0] = (Bytes){NEW_COPY(scratch, double, &mean_error, 1), sizeof mean_error};
    return true;
}

static void add_score(void *records, size_t sample, double *terms, Arena *scratch) {
    (void)scratch;
    Bytes score = ((const Record *)records)[sample].parts[0];
    terms[0] = score.size ? *(const double *)score.data : 0;
    terms[1] = score.size > 0;
}

bool depth_validate(Job *job, Section model, Error *error) {
    if (!in_folds(job->tuning.held_out, (Origin){.fold = FOLD_VALIDATE}))
        return true;
    Pass pass = {"validation", score_sample, .fingerprint = section_hash(model), .uses_fold = true};
    Arena bulk = team_bulk_arena(job->team);
    const Record *records;
    double sums[2];
    bool ok = DEPTH_TASK.load(model, job->arena, &pass.context, error) &&
              job_extract(job, &pass, &bulk, &records, error) &&
              team_sum_samples(job->team, job->count, add_score, (void *)records, sums, 2, error);
    arena_free(&bulk);
    if (ok && sums[1] > 0)
        job_set_score(job, "log10", sums[0] / sums[1], true);
    return ok;
}
