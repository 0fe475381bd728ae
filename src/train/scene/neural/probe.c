#include "train/scene/neural/probe.h"

#include "base/file.h"
#include "learn/multi_ridge.h"
#include "train/neural/fit.h"

#include <string.h>

/* A fit without each fold, then the one with all: fit `origin.fold` has not seen the sample. */
enum { FITS = FOLDS + 1 };
enum { PART_DESCRIPTOR, PART_MAP, PART_POINTS };
static const double TOLERANCE = 2e-3, LONGEST_ROW = 3.5;
/* The layout has few values, which would otherwise count for too little. */
static const float LAYOUT_GAIN = 1.75F;

bool probe_take_network(Job *job, const char *init, Section model, Error *error) {
    /* An encoder's folder lacks heads, and ranges for 8 bits. A step with no objective adds both.
     */
    NeuralSettings settings = {init, .steps = 1, .batch = 1, .frozen = !path_is_folder(init)};
    return neural_fit(job, &settings, 0, model, error);
}

static bool read_truth(const void *label, const Sample *sample, Origin origin, Arena *scratch,
                       Record *record, Error *error) {
    (void)origin;
    return scene_truth_extract(sample, label, scratch, record, error);
}

double level_of_points(const Sample *sample) {
    double sum = 0, count = 0;
    for (size_t i = 0; i < sample->notes.point_count; i++)
        if (isfinite(sample->notes.points[i].metres))
            sum += log10(sample->notes.points[i].metres), count++;
    return count && !sample->notes.relative ? sum / count : NAN;
}

static bool describe(const void *context, const Sample *sample, Origin origin, Arena *scratch,
                     Record *record, Error *error) {
    (void)origin;
    const NeuralModel *model = context;
    Query query = {.width = sample->width, .height = sample->height, .camera = sample->camera};
    if (!sample_photo(sample, SCENE_LEAST_PIXELS, scratch, &query.photo, error))
        return false;
    NeuralPass *pass = neural_pass(model, &query, scratch);
    MapSummary map = map_summary(pass, &query);
    double level = level_of_points(sample);
    record->parts[PART_DESCRIPTOR] = (Bytes){scene_descriptor(pass, true, scratch),
                                             scene_descriptor_dims(model, true) * sizeof(float)};
    record->parts[PART_MAP] = (Bytes){NEW_COPY(scratch, MapSummary, &map, 1), sizeof map};
    record->parts[PART_POINTS] = (Bytes){NEW_COPY(scratch, double, &level, 1), sizeof level};
    return true;
}

/* A usual descriptor gets a length of one. */
static void make_row(const ProbeData *data, const float *descriptor, int16_t *row) {
    double squares = 0;
    for (int j = 0; j < data->dims; j++)
        squares +=
            square(standardised(descriptor[j], data->scaling.mean[j], data->scaling.scale[j]));
    double steps = RIDGE_ROW_STEPS / sqrt(MAX(data->dims, squares / square(LONGEST_ROW)));
    for (int j = 0; j < data->dims; j++)
        row[j] = (int16_t)lrint(
            steps * standardised(descriptor[j], data->scaling.mean[j], data->scaling.scale[j]));
    row[data->dims] = RIDGE_ROW_STEPS;
}

static bool describe_all(Job *job, Section model, bool with_layout, Arena *bulk, ProbeData *data,
                         Error *error) {
    SCOPED Arena work = {0}, stored = team_bulk_arena(job->team);
    NeuralModel neural;
    Section root = section_root(model), encoder, heads;
    if (!neural_load(root, &work, &neural, error) ||
        !section_find(root, "encoder", &encoder, error) ||
        !section_find(root, "heads", &heads, error))
        return false;
    Pass pass = {"scene descriptors", describe, &neural,
                 hash_mix(section_hash(encoder), section_hash(heads)), false};
    const Record *records;
    if (!job_extract(job, &pass, &stored, &records, error))
        return false;
    int kept = scene_descriptor_dims(&neural, true);
    data->dims = scene_descriptor_dims(&neural, with_layout);
    Rows rows = record_rows(job, records, (RowParts){.features = PART_DESCRIPTOR}, kept, &stored);
    if (!scaling_measure(job->team, &(RowSource){.rows = &rows}, TRAINING_FOLDS, job->arena,
                         &data->scaling, error))
        return false;
    for (int j = scene_descriptor_dims(&neural, false); j < data->dims; j++)
        data->scaling.scale[j] *= LAYOUT_GAIN;
    size_t size = data->dims + 1;
    int16_t *rounded = NEW(bulk, int16_t, job->count * size);
    data->rows = rounded;
    data->maps = NEW(bulk, MapSummary, job->count);
    data->point_levels = NEW(bulk, double, job->count);
#pragma omp parallel for
    for (size_t i = 0; i < job->count; i++) {
        make_row(data, records[i].parts[PART_DESCRIPTOR].data, rounded + i * size);
        data->maps[i] = *(const MapSummary *)records[i].parts[PART_MAP].data;
        data->point_levels[i] = *(const double *)records[i].parts[PART_POINTS].data;
    }
    return true;
}

/* The truth has a pass of its own, so that every label and both tasks share cached descriptors. */
bool probe_data_make(Job *job, Section model, const char *label, bool with_layout, Arena *bulk,
                     ProbeData *data, Error *error) {
    Pass pass = {"scene truth", read_truth, label, hash_text(0, label ? label : ""), false};
    const Record *records;
    return job_extract(job, &pass, bulk, &records, error) &&
           scene_truth_gather(job, records, label, &data->truths, error) &&
           (!label || scene_check_classes(label, data->truths.classes, error)) &&
           describe_all(job, model, with_layout, bulk, data, error);
}

/* `solutions` is (dims + 1) x FITS x penalties x outputs. */
static bool solve_fits(const Job *job, const ProbeData *data, const ProbeProblem *problem,
                       double *solutions, Error *error) {
    SCOPED Arena bulk = team_bulk_arena(job->team);
    size_t outputs = problem->outputs, each = problem->penalty_count * outputs, width = FITS * each;
    float *weights = NEW(&bulk, float, job->count *width),
          *targets = NEW(&bulk, float, job->count *width);
    double *penalties = NEW(&bulk, double, width);
    for (size_t k = 0; k < width; k++)
        penalties[k] = problem->penalties[k % each / outputs];
    for (size_t i = 0; i < job->count; i++) {
        for (size_t k = 0; k < width; k++) {
            bool fitted = in_folds(TRAINING_FOLDS & ~(1U << k / each), job->origins[i]);
            weights[i * width + k] = fitted ? problem->weights[i] : 0;
            targets[i * width + k] = problem->targets[i * outputs + k % outputs];
        }
    }
    MultiRidge ridge = {job->count, data->dims + 1, (int)width, data->rows,
                        weights,    targets,        penalties};
    return multi_ridge_solve(job->team, problem->name, &ridge, TOLERANCE, solutions, error);
}

/* Returns the mean of the weighted squared errors. `solutions` starts at one penalty's. */
static double score_out_of_fold(const Job *job, const ProbeData *data, const ProbeProblem *problem,
                                const double *solutions, double *scores) {
    SCOPED Arena bulk = team_bulk_arena(job->team);
    size_t outputs = problem->outputs, each = problem->penalty_count * outputs,
           size = data->dims + 1;
    double *errors = NEW_ZERO(&bulk, double, job->count);
#pragma omp parallel for
    for (size_t i = 0; i < job->count; i++) {
        const double *fit = solutions + job->origins[i].fold * each;
        double *own = memset(scores + i * outputs, 0, outputs * sizeof *own);
        for (size_t j = 0; j < size; j++, fit += FITS * each)
            for (size_t k = 0; k < outputs; k++)
                own[k] += fit[k] * ((double)data->rows[i * size + j] / RIDGE_ROW_STEPS);
        for (size_t k = 0; k < outputs; k++)
            errors[i] += problem->weights[i] * square(own[k] - problem->targets[i * outputs + k]);
    }
    return job_mean(job, errors, TRAINING_FOLDS);
}

bool probe_fit(Job *job, const ProbeData *data, const ProbeProblem *problem, Arena *bulk,
               Probe *probe, Error *error) {
    SCOPED Arena work = {0};
    size_t outputs = problem->outputs, each = problem->penalty_count * outputs, dims = data->dims;
    double *solutions = NEW(&work, double, (dims + 1) * FITS * each), least = INFINITY;
    if (!solve_fits(job, data, problem, solutions, error))
        return false;
    const double *best = solutions;
    for (size_t p = 0; p < problem->penalty_count; p++) {
        double *scores = NEW(bulk, double, job->count *outputs);
        double miss = score_out_of_fold(job, data, problem, solutions + p * outputs, scores);
        if (p == 0 || miss < least)
            least = miss, best = solutions + p * outputs, probe->out_of_fold = scores;
    }
    float *weights = NEW(job->arena, float, outputs *dims), *bias = NEW(job->arena, float, outputs);
    for (size_t k = 0; k < outputs; k++) {
        const double *fit = best + FOLDS * each + k;
        for (size_t j = 0; j < dims; j++)
            weights[k * dims + j] = (float)(fit[j * FITS * each] / sqrt((double)dims));
        bias[k] = (float)fit[dims * FITS * each];
    }
    probe->linear = (Linear){data->dims,          problem->outputs, data->scaling.mean,
                             data->scaling.scale, weights,          bias};
    return true;
}
