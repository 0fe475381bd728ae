#include "train/depth/mean.h"

#include "base/numeric.h"
#include "image/masked.h"
#include "tasks/camera.h"
#include "tasks/depth/mean.h"
#include "train/camera.h"
#include "train/depth/validate.h"

enum { RECORD_FIELD_OF_VIEW, RECORD_LOG_DEPTH, RECORD_KNOWN };
enum { SUM_WEIGHTS, SUM_LOGS, SUM_SQUARES, SUM_KINDS };

static bool extract_depth(const void *context, const Sample *sample, Origin origin, Arena *scratch,
                          Record *record, Error *error) {
    (void)context, (void)origin;
    double degrees = camera_field_of_view(sample->camera, sample->width, sample->height);
    record->parts[RECORD_FIELD_OF_VIEW] =
        (Bytes){NEW_COPY(scratch, double, &degrees, 1), sizeof degrees};
    if (!sample_has(sample, PART_DEPTH))
        return true;
    Plane depth;
    if (!sample_depth(sample, scratch, &depth, error))
        return false;
    MaskedDepth small = depth_resize_masked(depth, MEAN_WIDTH, MEAN_HEIGHT, scratch);
    record->parts[RECORD_LOG_DEPTH] = (Bytes){small.log_depth.values, MEAN_CELLS * sizeof(float)};
    record->parts[RECORD_KNOWN] = (Bytes){small.known.values, MEAN_CELLS * sizeof(float)};
    return true;
}

typedef struct {
    const Job *job;
    const Record *records;
} Depths;

/* SUM_KINDS sums for each cell, and a count of the samples. */
static void add_depths(void *context, size_t sample, double *terms, Arena *scratch) {
    (void)scratch;
    const Depths *depths = context;
    const Bytes *parts = depths->records[sample].parts;
    if (!parts[RECORD_KNOWN].size || !in_folds(TRAINING_FOLDS, depths->job->origins[sample]))
        return;
    const float *logs = parts[RECORD_LOG_DEPTH].data, *known = parts[RECORD_KNOWN].data;
    for (int i = 0; i < MEAN_CELLS; i++, terms += SUM_KINDS) {
        terms[SUM_WEIGHTS] = known[i];
        terms[SUM_LOGS] = known[i] * logs[i];
        terms[SUM_SQUARES] = known[i] * square(logs[i]);
    }
    *terms = 1;
}

/* A cell that was seldom known leans on the whole frame. */
static void save_mean(const double *sums, Section model) {
    const double prior_weight = 1e-3;
    double frame[SUM_KINDS] = {0};
    for (int i = 0; i < MEAN_CELLS * SUM_KINDS; i++)
        frame[i % SUM_KINDS] += sums[i];
    float log_depth[MEAN_CELLS], sigma[MEAN_CELLS];
    double prior = prior_weight / MAX(frame[SUM_WEIGHTS], 1e-9);
    for (int i = 0; i < MEAN_CELLS; i++, sums += SUM_KINDS) {
        double weight = sums[SUM_WEIGHTS] + prior_weight;
        double mean = (sums[SUM_LOGS] + prior * frame[SUM_LOGS]) / weight;
        double variance = (sums[SUM_SQUARES] + prior * frame[SUM_SQUARES]) / weight - square(mean);
        log_depth[i] = (float)mean;
        sigma[i] = (float)(M_LOG10E * sqrt(MAX(variance, 0)));
    }
    depth_mean_save(model, log_depth, sigma);
}

static bool train_mean(Job *job, bool needs_maps, Section model, Error *error) {
    SCOPED Arena bulk = team_bulk_arena(job->team);
    Pass pass = {.name = "mean depth", .extract = extract_depth, .fingerprint = MEAN_CELLS};
    Depths depths = {.job = job};
    size_t cells = MEAN_CELLS * SUM_KINDS;
    double *sums = NEW(job->arena, double, cells + 1);
    if (!job_extract(job, &pass, &bulk, &depths.records, error) ||
        !team_sum_samples(job->team, job->count, add_depths, &depths, sums, cells + 1, error))
        return false;
    if (needs_maps && sums[cells] == 0)
        return fail(error, "no training sample has a depth map");
    save_mean(sums, model);
    double *degrees = NEW(&bulk, double, job->count);
    for (size_t i = 0; i < job->count; i++)
        degrees[i] = *(const double *)depths.records[i].parts[RECORD_FIELD_OF_VIEW].data;
    camera_learn_default(job, degrees, model);
    return true;
}

bool depth_mean_train(Job *job, Section model, Error *error) {
    return train_mean(job, true, model, error);
}

bool depth_baseline_train(Job *job, Section model, Error *error) {
    return train_mean(job, false, model, error);
}

bool has_depth_map(const void *settings, const Sample *sample) {
    (void)settings;
    return sample_has(sample, PART_DEPTH);
}

static bool train(Job *job, const Method *method, const void *settings, Section model,
                  Error *error) {
    (void)method, (void)settings;
    return depth_mean_train(job, model, error) && depth_validate(job, model, error);
}

const Recipe MEAN_RECIPE = {.train = train, .can_use = has_depth_map};
