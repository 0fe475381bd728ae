#include "train/depth/trainer.h"

#include "base/numeric.h"
#include "image/masked.h"
#include "tasks/camera.h"
#include "tasks/depth/mean.h"
#include "train/camera.h"
#include "train/depth/light/joint.h"
#include "train/depth/published/patches.h"
#include "train/depth/validate.h"

enum { RECORD_FIELD_OF_VIEW, RECORD_LOG_DEPTH, RECORD_KNOWN };
enum { SUM_WEIGHTS, SUM_LOGS, SUM_SQUARES, SUM_KINDS };

static bool extract_basis(const void *context, const Sample *sample, Origin origin, Arena *scratch,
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

static bool learn_basis(Job *job, Arena *bulk, Section model, DepthBasis *basis, Error *error) {
    Pass pass = {.name = "mean depth", .extract = extract_basis, .fingerprint = MEAN_CELLS};
    Depths depths = {.job = job};
    size_t cells = MEAN_CELLS * SUM_KINDS;
    double *sums = NEW(job->arena, double, cells + 1);
    if (!job_extract(job, &pass, bulk, &depths.records, error) ||
        !team_sum_samples(job->team, job->count, add_depths, &depths, sums, cells + 1, error))
        return false;
    basis->with_depth = (size_t)sums[cells];
    if (!basis->with_depth)
        return fail(error, "no training sample has a depth map");
    save_mean(sums, model);
    double *degrees = NEW(bulk, double, job->count);
    for (size_t i = 0; i < job->count; i++) {
        parallel_pace();
        degrees[i] = *(const double *)depths.records[i].parts[RECORD_FIELD_OF_VIEW].data;
    }
    basis->field_of_view = camera_learn_default(job, degrees, model);
    return true;
}

/* A method's variant is its place here. */
typedef enum {
    DEPTH_JOINT,
    DEPTH_MEAN,
    DEPTH_GAUSSIAN,
    DEPTH_LAPLACIAN,
    DEPTH_POINTWISE,
    DEPTH_PLANES
} Variant;

static DepthLearner *const LEARNERS[] = {
    [DEPTH_JOINT] = joint_learn,       [DEPTH_MEAN] = NULL,
    [DEPTH_GAUSSIAN] = gaussian_train, [DEPTH_LAPLACIAN] = laplacian_train,
    [DEPTH_POINTWISE] = make3d_train,  [DEPTH_PLANES] = make3d_train,
};

static bool train(Job *job, const Method *method, const void *settings, Section model,
                  Error *error) {
    DepthBasis basis = {.settings = settings};
    Arena bulk = team_bulk_arena(job->team);
    bool ok = learn_basis(job, &bulk, model, &basis, error);
    arena_free(&bulk);
    DepthLearner *learn = LEARNERS[method->variant];
    return ok && (!learn || learn(job, &basis, model, error)) && depth_validate(job, model, error);
}

static const Method METHODS[] = {
    {"joint", "scale, stage, boundaries, order and local cues together", train, DEPTH_JOINT},
    {"mean", "the mean depth at each place in the frame: a baseline", train, DEPTH_MEAN},
    {"gaussian", "least squares on patch features, in a Gaussian field", train, DEPTH_GAUSSIAN},
    {"laplacian", "the same with absolute errors, in a Laplacian field", train, DEPTH_LAPLACIAN},
    {"pointwise", "Make3D's priors on a depth for each patch", train, DEPTH_POINTWISE},
    {"planes", "Make3D: a plane for each superpixel", train, DEPTH_PLANES},
    {0},
};

#define FIELD(name) .offset = offsetof(DepthSettings, name)
static const Option OPTIONS[] = {
    {"steps", "N", "joint: steps of each coarse network (default: to suit the data)", OPTION_INT,
     FIELD(steps), .least = 1, .most = 10000000},
    {"edges", "MODEL|none",
     "joint: reuse this boundary detector, or use superpixels (default: train one)", OPTION_TEXT,
     FIELD(edges)},
    {"no-order", NULL, "joint: leave out the order of segments", OPTION_FLAG, FIELD(no_order)},
    {"scales", "N", "patch features at 1, 2 or 3 scales (default 3)", OPTION_INT, FIELD(scales),
     .least = 1, .most = PATCH_SCALES},
    {"powers", "N", "1: sums of |response|; 2: also of its square (default)", OPTION_INT,
     FIELD(powers), .least = 1, .most = 2},
    {"no-neighbours", NULL, "leave out the features of neighbouring patches", OPTION_FLAG,
     FIELD(no_neighbours)},
    {"no-column", NULL, "leave out the features of the patch's column", OPTION_FLAG,
     FIELD(no_column)},
    {"no-smoothness", NULL, "gaussian, laplacian: no terms between patches", OPTION_FLAG,
     FIELD(no_smoothness)},
    {"no-connection", NULL, "pointwise, planes: neighbours need not meet", OPTION_FLAG,
     FIELD(no_connection)},
    {"no-coplanarity", NULL, "pointwise, planes: neighbours need not share a plane", OPTION_FLAG,
     FIELD(no_coplanarity)},
    {"no-collinearity", NULL, "pointwise, planes: straight lines may bend in space", OPTION_FLAG,
     FIELD(no_collinearity)},
    {0},
};

static const DepthSettings DEFAULTS = {.scales = PATCH_SCALES, .powers = 2};

static bool check(const Method *method, const void *opaque, Error *error) {
    const DepthSettings *settings = opaque;
    bool is_field = method->variant == DEPTH_GAUSSIAN || method->variant == DEPTH_LAPLACIAN;
    bool is_make3d = method->variant == DEPTH_POINTWISE || method->variant == DEPTH_PLANES;
    if (!is_field && !is_make3d &&
        (settings->scales != DEFAULTS.scales || settings->powers != DEFAULTS.powers ||
         settings->no_neighbours || settings->no_column))
        return fail_usage(error,
                          "--scales, --powers, --no-neighbours and --no-column are for "
                          "gaussian, laplacian, pointwise and planes, not %s",
                          method->name);
    if (method->variant != DEPTH_JOINT &&
        (settings->steps || settings->edges || settings->no_order))
        return fail_usage(error, "--steps, --edges and --no-order are for joint, not %s",
                          method->name);
    if (!is_field && settings->no_smoothness)
        return fail_usage(error, "--no-smoothness is for gaussian and laplacian, not %s",
                          method->name);
    if (!is_make3d &&
        (settings->no_connection || settings->no_coplanarity || settings->no_collinearity))
        return fail_usage(error,
                          "--no-connection, --no-coplanarity and --no-collinearity are for "
                          "pointwise and planes, not %s",
                          method->name);
    return true;
}

static bool can_use(const Method *method, const void *settings, const Sample *sample) {
    (void)settings;
    return method->variant == DEPTH_JOINT ? joint_can_use(sample) : sample_has(sample, PART_DEPTH);
}

const Trainer DEPTH_TRAINER = {
    .task = &DEPTH_TASK,
    .methods = METHODS,
    .options = OPTIONS,
    .default_settings = &DEFAULTS,
    .settings_size = sizeof DEFAULTS,
    .check = check,
    .can_use = can_use,
    .truth = "a depth map",
};
