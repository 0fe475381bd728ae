#include "train/depth/published/patches.h"

#include "base/simd.h"
#include "image/masked.h"

/* Neighbouring patches share most of their features and errors, so the spreads, which have few
 * nonzero weights, need only some of them. */
enum { SPREAD_STRIDE = 5 };

const Option PATCH_OPTIONS[] = {
    {"scales", "N", "patch features at 1, 2 or 3 scales (default 3)", OPTION_INT,
     offsetof(PatchSettings, scales), .least = 1, .most = PATCH_SCALES},
    {"powers", "N", "1 sums |response|, 2 also its square (default 2)", OPTION_INT,
     offsetof(PatchSettings, powers), .least = 1, .most = 2},
    {"no-neighbours", NULL, "leave out the features of neighbouring patches", OPTION_FLAG,
     .offset = offsetof(PatchSettings, no_neighbours)},
    {"no-column", NULL, "leave out the features of the patch's column", OPTION_FLAG,
     .offset = offsetof(PatchSettings, no_column)},
    {0},
};

void patch_record(Patches patches, Plane depth, Arena *arena, Record *record) {
    MaskedDepth truth = depth_resize_masked(depth, patches.columns, PATCH_ROWS, arena);
    float most_known = 0; /* a sparse map, as from a lidar, has no patch half known */
    for (size_t i = 0; i < PIXELS(truth.known); i++)
        most_known = MAX(most_known, truth.known.values[i]);
    for (size_t i = 0; i < PIXELS(truth.known); i++)
        if (!(truth.known.values[i] > most_known / 2))
            truth.log_depth.values[i] = NAN;
    record->parts[PATCH_RECORD_LOGS] = (Bytes){patches.logs, patches_bytes(patches)};
    record->parts[PATCH_RECORD_TRUTH] =
        (Bytes){truth.log_depth.values, PIXELS(truth.log_depth) * sizeof(float)};
}

typedef struct {
    const Job *job;
    const Record *records;
    PatchModel model;
    RegressionLoss loss;
} PatchSet;

static int columns_of(const Record *record) {
    return (int)(record->parts[PATCH_RECORD_TRUTH].size / (PATCH_ROWS * sizeof(float)));
}

static size_t fill_patches(const PatchSet *set, size_t sample, int y, int first, int stride,
                           float *rows) {
    const Bytes *parts = set->records[sample].parts;
    Patches patches = {columns_of(&set->records[sample]), parts[PATCH_RECORD_LOGS].data};
    const float *truth = parts[PATCH_RECORD_TRUTH].data;
    const float *surfaces = parts[PATCH_RECORD_SURFACES].data;
    const int32_t *segments = parts[PATCH_RECORD_SEGMENTS].data;
    size_t count = 0, size = patch_model_dims(&set->model) + REGRESSION_EXTRA;
    for (int x = first; x < patches.columns; x += stride) {
        int patch = y * patches.columns + x;
        if (isnan(truth[patch]))
            continue;
        float *row = rows + size * count++;
        patch_model_features(
            &set->model, patches, x, y,
            set->model.with_surfaces ? surfaces + segments[patch] * SURFACE_FEATURES : NULL, row);
        row[size - 1] = truth[patch];
    }
    return count;
}

static size_t fill_depths(const void *context, size_t sample, int y, float *rows) {
    return fill_patches(context, sample, y, 0, 1, rows);
}

static size_t fill_spreads(const void *context, size_t sample, int y, float *rows) {
    const PatchSet *set = context;
    int first = (int)((set->job->origins[sample].id + y) % SPREAD_STRIDE);
    size_t count = fill_patches(set, sample, y, first, SPREAD_STRIDE, rows);
    size_t size = patch_model_dims(&set->model) + 1;
    for (size_t i = 0; i < count; i++, rows += size + 1) {
        float residual = dot(rows, set->model.depth_weights + y * size, size) - rows[size];
        rows[size] = set->loss == REGRESS_SQUARED    ? residual * residual
                     : set->loss == REGRESS_ABSOLUTE ? fabsf(residual)
                                                     : fabsf(expm1f(residual));
    }
    return count;
}

static const int *mirror_of(const PatchModel *model, Arena *arena) {
    int *mirror = NEW(arena, int, patch_model_dims(model));
    patch_mirror(model->layout, mirror);
    if (model->with_surfaces)
        surface_mirror(patch_dims(model->layout), mirror);
    return mirror;
}

bool patch_model_train(Job *job, const PatchSettings *settings, const Record *records,
                       bool with_surfaces, RegressionLoss loss, Section section, Error *error) {
    PatchLayout layout = {settings->scales, settings->powers, !settings->no_neighbours,
                          !settings->no_column};
    PatchSet set = {job, records, {layout, .with_surfaces = with_surfaces}, loss};
    int dims = patch_model_dims(&set.model);
    float *depths = NEW(job->arena, float, PATCH_ROWS *(dims + 1));
    float *spreads = NEW(job->arena, float, PATCH_ROWS *(dims + 1));
    set.model.depth_weights = depths;
    set.model.spread_weights = spreads;
    Regression problem = {.name = "depths of patches",
                          .samples = job->count,
                          .origins = job->origins,
                          .groups = PATCH_ROWS,
                          .dims = dims,
                          .most_rows = 1,
                          .reach = PATCH_REACH,
                          .fill = fill_depths,
                          .context = &set,
                          .mirror = mirror_of(&set.model, job->arena)};
    for (size_t i = 0; i < job->count; i++)
        problem.most_rows = MAX(problem.most_rows, (size_t)columns_of(&records[i]));
    Ridge ridge;
    if (!regression_tune(job->team, &problem, job->tuning, &ridge, error) ||
        !regression_fit(job->team, &problem, loss, ridge.ridge, depths, error))
        return false;
    problem.name = "spreads of patches";
    problem.fill = fill_spreads;
    problem.most_rows = problem.most_rows / SPREAD_STRIDE + 1;
    if (!regression_fit_nonnegative(job->team, &problem, spreads, error))
        return false;
    patch_model_save(&set.model, section);
    section_set(section_add(section, "training"), "{s:f}", "ridge", ridge.ridge);
    job_set_score(job, "patch_rms_log10", M_LOG10E * ridge.held_out_rms, true);
    return true;
}
