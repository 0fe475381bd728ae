#include "train/camera.h"

#include "base/numeric.h"
#include "tasks/camera.h"

enum { BINS_PER_DEGREE = 100, BINS = 180 * BINS_PER_DEGREE };
static const double COMMON_FIELD_OF_VIEW = 60;

double camera_learn_default(Job *job, const double *fields_of_view, Section model) {
    int64_t *counts = NEW_ZERO(job->arena, int64_t, BINS), total = 0;
    for (size_t i = 0; i < job->count; i++)
        if (in_folds(TRAINING_FOLDS, job->origins[i]) && isfinite(fields_of_view[i]))
            counts[CLAMP(lround(fields_of_view[i] * BINS_PER_DEGREE), 1, BINS - 1)]++;
    job->team->sum(job->team, counts, BINS);
    for (int bin = 0; bin < BINS; bin++)
        total += counts[bin];
    int median = 0;
    for (int64_t below = 0; 2 * below < total; below += counts[median])
        median++;
    double degrees = total ? (double)median / BINS_PER_DEGREE : COMMON_FIELD_OF_VIEW;
    camera_save_default(model, degrees);
    return degrees;
}
