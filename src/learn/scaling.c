#include "learn/scaling.h"

#include "base/parallel.h"
#include "base/simd.h"
#include "model/linear.h"

#include <float.h>
#include <omp.h>
#include <string.h>

const float *row_source_features(const RowSource *source, size_t block, Arena *scratch) {
    const RowBlock *rows = &source->rows->blocks[block];
    if (!source->fill || !rows->count)
        return rows->features;
    float *features = NEW(scratch, float, rows->count * source->rows->dims);
    source->fill(source->context, block, features, scratch);
    return features;
}

/* Moments are taken of values mapped to -1..1, so that they suit fixed point in any unit. */
typedef struct {
    const RowSource *source;
    FoldSet folds;
    size_t dims, stride;
    float *extents; /* for each thread: the columns' highest values, then their lowest negated */
    float *centre, *shrink;
} Survey;

KERNEL static void widen(const float *features, size_t count, size_t dims, float *restrict highest,
                         float *restrict lowest_negated) {
    for (size_t row = 0; row < count; row++, features += dims) {
        for (size_t j = 0; j < dims; j++) {
            float value = features[j], size = fabsf(value);
            highest[j] = MAX(size <= FLT_MAX ? value : -FLT_MAX, highest[j]);
            lowest_negated[j] = MAX(size <= FLT_MAX ? -value : -FLT_MAX, lowest_negated[j]);
        }
    }
}

static bool widen_by_block(void *context, size_t block, Arena *scratch, Error *error) {
    (void)error;
    const Survey *survey = context;
    const RowBlock *rows = &survey->source->rows->blocks[block];
    float *own = survey->extents + survey->stride * omp_get_thread_num();
    if (in_folds(survey->folds, rows->origin))
        widen(row_source_features(survey->source, block, scratch), rows->count, survey->dims, own,
              own + survey->dims);
    return true;
}

/* Leaves the extents of all ranks in the first thread's place. */
static bool find_extents(Team *team, Survey *survey, Arena *arena, Error *error) {
    size_t threads = omp_get_max_threads(), count = 2 * survey->dims;
    survey->stride = round_up(count, LANES);
    survey->extents = NEW(arena, float, threads * survey->stride);
    for (size_t i = 0; i < threads * survey->stride; i++)
        survey->extents[i] = -FLT_MAX;
    size_t blocks = survey->source->rows->block_count;
    if (!team_agree(team, parallel_for(blocks, widen_by_block, survey, error), error))
        return false;
    for (size_t thread = 1; thread < threads; thread++)
        for (size_t i = 0; i < count; i++)
            survey->extents[i] =
                MAX(survey->extents[i], survey->extents[thread * survey->stride + i]);
    team_max_floats(team, survey->extents, count, arena);
    return true;
}

KERNEL static void add_moments(const float *values, size_t dims, double *restrict sums,
                               double *restrict squares) {
    for (size_t j = 0; j < dims; j++) {
        double value = values[j];
        sums[j] += value;
        squares[j] += value * value;
    }
}

/* The terms are the sums, the sums of squares and the count. */
static void block_moments(void *context, size_t block, double *terms, Arena *scratch) {
    const Survey *survey = context;
    const RowBlock *rows = &survey->source->rows->blocks[block];
    if (!in_folds(survey->folds, rows->origin))
        return;
    size_t dims = survey->dims;
    const float *features = row_source_features(survey->source, block, scratch);
    float *mapped = NEW(scratch, float, dims);
    for (size_t row = 0; row < rows->count; row++) {
        standardise(features + row * dims, survey->centre, survey->shrink, dims, mapped);
        add_moments(mapped, dims, terms, terms + dims);
    }
    terms[2 * dims] = (double)rows->count;
}

bool scaling_measure(Team *team, const RowSource *source, FoldSet folds, Arena *arena,
                     Scaling *scaling, Error *error) {
    size_t dims = source->rows->dims;
    *scaling = (Scaling){NEW_ZERO(arena, float, dims), NEW_ZERO(arena, float, dims),
                         NEW_ZERO(arena, float, dims)};
    Survey survey = {source, folds, dims, .centre = scaling->mean, .shrink = scaling->scale};
    if (!find_extents(team, &survey, arena, error))
        return false;
    for (size_t j = 0; j < dims; j++) {
        double high = survey.extents[j], low = -survey.extents[dims + j];
        survey.centre[j] = (float)((high + low) / 2);
        /* A range of a few roundings is a constant. */
        if (high - low > 1e-6 * (fabs(high) + fabs(low)) + 1e-20)
            survey.shrink[j] = (float)(2 / (high - low));
    }
    double *totals = NEW(arena, double, 2 * dims + 1);
    if (!team_sum_samples(team, source->rows->block_count, block_moments, &survey, totals,
                          2 * dims + 1, error))
        return false;
    for (size_t j = 0; j < dims; j++) {
        if (survey.shrink[j] == 0)
            continue;
        double mean = totals[j] / totals[2 * dims];
        double spread = sqrt(fmax(totals[dims + j] / totals[2 * dims] - mean * mean, 1e-12));
        scaling->mean[j] = (float)(survey.centre[j] + mean / survey.shrink[j]);
        scaling->scale[j] = (float)(survey.shrink[j] / spread);
        scaling->reach[j] = (float)((1 + fabs(mean)) / spread);
    }
    return true;
}
