#include "train/scene/light/machine.h"

#include "base/numeric.h"
#include "base/random.h"
#include "base/simd.h"
#include "kernels/byte_product.h"
#include "learn/multi_ridge.h"
#include "learn/one_thread.h"

#include <lapacke.h>
#include <string.h>

/* A fit without each fold, then the one with all: fit `origin.fold` has not seen the sample. */
enum { FITS = FOLDS + 1, BATCH = 16, WEIGHT_CHUNK = 256 };
static const double KERNEL_STEPS = 0x1p40, JITTER = 1e-3, TOLERANCE = 2e-3;

typedef struct {
    Job *job;
    const MachineProblem *problem;
    Landmarks landmarks;
    const int8_t *fishers; /* of the landmarks */
    float *kernel;         /* samples x landmarks */
    float *factor;         /* L */
    int16_t *rows;         /* samples x landmarks */
} Nystrom;

/* Samples with one key and different photographs get different priorities, so that both samples
 * below come in the same order. */
static void choose_landmarks(Nystrom *nystrom, Arena *work) {
    Job *job = nystrom->job;
    Candidate *fishers = NEW(work, Candidate, job->count),
              *outlines = NEW(work, Candidate, job->count);
    size_t count = 0, chosen;
    for (size_t i = 0; i < job->count; i++) {
        const int8_t *fisher = nystrom->problem->features[i]->fisher;
        if (in_folds(TRAINING_FOLDS, job->origins[i])) {
            uint64_t priority =
                hash_bytes(hash_mix(job->seed, job->origins[i].id), fisher, FISHER_DIMS);
            fishers[count] = (Candidate){priority, fisher};
            outlines[count++] = (Candidate){priority, &nystrom->problem->outlines[i]};
        }
    }
    nystrom->fishers =
        team_sample(job->team, fishers, count, FISHER_DIMS, MOST_LANDMARKS, work, &chosen);
    const Outline *kept =
        team_sample(job->team, outlines, count, sizeof *kept, MOST_LANDMARKS, job->arena, &chosen);
    nystrom->landmarks = landmarks_new(kept, chosen, nystrom->problem->sided, job->arena);
}

static bool kernel_batch(void *context, size_t batch, Arena *scratch, Error *error) {
    (void)error;
    const Nystrom *nystrom = context;
    size_t size = nystrom->landmarks.count, first = batch * BATCH;
    size_t count = MIN(BATCH, nystrom->job->count - first);
    int8_t *fishers = NEW(scratch, int8_t, count * FISHER_DIMS);
    int32_t *dots = NEW(scratch, int32_t, count * size);
    for (size_t i = 0; i < count; i++)
        memcpy(fishers + i * FISHER_DIMS, nystrom->problem->features[first + i]->fisher,
               FISHER_DIMS);
    byte_product(nystrom->fishers, size, fishers, count, FISHER_DIMS, dots);
    for (size_t i = 0; i < count; i++) {
        float *row = nystrom->kernel + (first + i) * size;
        outline_kernel(&nystrom->landmarks, &nystrom->problem->outlines[first + i], row);
        for (size_t j = 0; j < size; j++)
            row[j] += FISHER_KERNEL_UNIT * (float)dots[i * size + j];
    }
    return true;
}

/* Every landmark is some rank's sample, so its row of the kernel is already there. */
static const int64_t *gather_triangle(const Nystrom *nystrom, Arena *work) {
    const MachineProblem *problem = nystrom->problem;
    size_t size = nystrom->landmarks.count, cells = size * (size + 1) / 2;
    int64_t *triangle = NEW(work, int64_t, cells);
    for (size_t i = 0; i < cells; i++)
        triangle[i] = INT64_MIN;
    for (size_t j = 0; j < size; j++) {
        for (size_t i = 0; i < nystrom->job->count; i++) {
            if (memcmp(&problem->outlines[i], &nystrom->landmarks.outlines[j], sizeof(Outline)) !=
                    0 ||
                memcmp(problem->features[i]->fisher, nystrom->fishers + j * FISHER_DIMS,
                       FISHER_DIMS) != 0)
                continue;
            for (size_t k = 0; k <= j; k++)
                triangle[j * (j + 1) / 2 + k] =
                    (int64_t)(nystrom->kernel[i * size + k] * KERNEL_STEPS);
            break;
        }
    }
    nystrom->job->team->max(nystrom->job->team, triangle, cells);
    return triangle;
}

static bool factor_kernel(const Nystrom *nystrom, Arena *work, Error *error) {
    Team *team = nystrom->job->team;
    size_t size = nystrom->landmarks.count;
    ArenaMark mark = arena_mark(work);
    const int64_t *triangle = gather_triangle(nystrom, work);
    bool ok = true;
    if (team->rank == 0) {
        double *matrix = NEW_ZERO(work, double, size *size);
        for (size_t j = 0; j < size; j++)
            for (size_t k = 0; k <= j; k++)
                matrix[j * size + k] = (double)*triangle++ / KERNEL_STEPS + (j == k ? JITTER : 0);
        lapack_int status;
        ON_ONE_THREAD(status = LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'U', (int)size, matrix, (int)size));
        if (status != 0)
            ok = fail(error, "the landmarks' kernel matrix is not positive definite");
        for (size_t i = 0; i < size * size; i++)
            nystrom->factor[i] = (float)matrix[i];
    }
    arena_rewind(work, mark);
    if (!team_agree(team, ok, error))
        return false;
    team->broadcast(team, nystrom->factor, size * size * sizeof(float), 0);
    return true;
}

/* Forward substitution, in place. */
static bool whiten_batch(void *context, size_t batch, Arena *scratch, Error *error) {
    (void)scratch, (void)error;
    const Nystrom *nystrom = context;
    size_t size = nystrom->landmarks.count, end = MIN((batch + 1) * BATCH, nystrom->job->count);
    for (size_t j = 0; j < size; j++) {
        const float *factor = nystrom->factor + j * size;
        for (size_t i = batch * BATCH; i < end; i++) {
            float *row = nystrom->kernel + i * size;
            row[j] = (row[j] - dot(factor, row, j)) / factor[j];
            nystrom->rows[i * size + j] = (int16_t)lrintf(row[j] * RIDGE_ROW_STEPS);
        }
    }
    return true;
}

static bool make_rows(Nystrom *nystrom, Arena *work, Arena *bulk, Error *error) {
    Job *job = nystrom->job;
    choose_landmarks(nystrom, work);
    size_t size = nystrom->landmarks.count, batches = (job->count + BATCH - 1) / BATCH;
    nystrom->factor = NEW(work, float, size *size);
    nystrom->rows = NEW(bulk, int16_t, job->count * size);
    SCOPED Arena kernel = team_bulk_arena(job->team);
    nystrom->kernel = NEW(&kernel, float, job->count *size);
    return job_for_each(job, "scene kernel", batches, kernel_batch, nystrom, error) &&
           factor_kernel(nystrom, work, error) &&
           job_for_each(job, "scene kernel", batches, whiten_batch, nystrom, error);
}

/* `solutions` is landmarks x FITS x heads. */
static bool solve_fits(const Nystrom *nystrom, Arena *bulk, double *solutions, Error *error) {
    const Job *job = nystrom->job;
    const MachineProblem *problem = nystrom->problem;
    size_t heads = problem->heads, width = FITS * heads;
    float *weights = NEW(bulk, float, job->count *width),
          *targets = NEW(bulk, float, job->count *width);
    double *penalties = NEW(bulk, double, width);
    for (size_t k = 0; k < width; k++)
        penalties[k] = problem->penalties[k % heads];
    for (size_t i = 0; i < job->count; i++) {
        for (size_t k = 0; k < width; k++) {
            bool fitted = in_folds(TRAINING_FOLDS & ~(1U << k / heads), job->origins[i]);
            weights[i * width + k] = fitted ? problem->weights[i * heads + k % heads] : 0;
            targets[i * width + k] = problem->targets[i * heads + k % heads];
        }
    }
    MultiRidge ridge = {
        job->count, (int)nystrom->landmarks.count, (int)width, nystrom->rows, weights, targets,
        penalties};
    return multi_ridge_solve(job->team, "scene regression", &ridge, TOLERANCE, solutions, error);
}

static void score_out_of_fold(const Nystrom *nystrom, const double *solutions, double *scores) {
    size_t heads = nystrom->problem->heads, size = nystrom->landmarks.count;
#pragma omp parallel for
    for (size_t i = 0; i < nystrom->job->count; i++) {
        const double *fit = solutions + nystrom->job->origins[i].fold * heads;
        double *own = memset(scores + i * heads, 0, heads * sizeof *own);
        for (size_t j = 0; j < size; j++, fit += FITS * heads)
            for (size_t head = 0; head < heads; head++)
                own[head] += fit[head] * ((double)nystrom->rows[i * size + j] / RIDGE_ROW_STEPS);
    }
}

/* Back substitution gives each landmark's coefficient. */
static float *find_coefficients(const Nystrom *nystrom, const double *solutions, Arena *arena) {
    size_t heads = nystrom->problem->heads, size = nystrom->landmarks.count;
    float *coefficients = NEW(arena, float, heads *size);
#pragma omp parallel for
    for (size_t head = 0; head < heads; head++) {
        float *own = coefficients + head * size;
        for (size_t j = 0; j < size; j++)
            own[j] = (float)solutions[(j * FITS + FOLDS) * heads + head];
        for (size_t j = size; j-- > 0;) {
            own[j] /= nystrom->factor[j * size + j];
            add_scaled(own, nystrom->factor + j * size, -own[j], j);
        }
    }
    return coefficients;
}

static SceneMachine make_machine(const Nystrom *nystrom, const double *solutions, Arena *work) {
    Arena *arena = nystrom->job->arena;
    size_t heads = nystrom->problem->heads, size = nystrom->landmarks.count;
    const float *coefficients = find_coefficients(nystrom, solutions, arena);
    float *sums = NEW_ZERO(work, float, heads *FISHER_DIMS), *units = NEW(arena, float, heads);
#pragma omp parallel for
    for (size_t first = 0; first < FISHER_DIMS; first += WEIGHT_CHUNK) {
        for (size_t j = 0; j < size; j++) {
            float chunk[WEIGHT_CHUNK];
            for (size_t k = 0; k < WEIGHT_CHUNK; k++)
                chunk[k] = nystrom->fishers[j * FISHER_DIMS + first + k];
            for (size_t head = 0; head < heads; head++)
                add_scaled(sums + head * FISHER_DIMS + first, chunk, coefficients[head * size + j],
                           WEIGHT_CHUNK);
        }
    }
    int8_t *weights = NEW(arena, int8_t, heads * FISHER_DIMS);
    for (size_t head = 0; head < heads; head++) {
        const float *sum = sums + head * FISHER_DIMS;
        float largest = 1e-6f;
        for (size_t k = 0; k < FISHER_DIMS; k++)
            largest = MAX(largest, fabsf(sum[k]));
        round_to_bytes(sum, FISHER_DIMS, INT8_MAX / largest, weights + head * FISHER_DIMS);
        units[head] = FISHER_KERNEL_UNIT * largest / INT8_MAX;
    }
    return (SceneMachine){(int)heads, nystrom->landmarks, coefficients, weights, units};
}

bool machine_train(Job *job, const MachineProblem *problem, SceneMachine *machine, double *scores,
                   Error *error) {
    SCOPED Arena work = {0}, bulk = team_bulk_arena(job->team);
    Nystrom nystrom = {.job = job, .problem = problem};
    bool ok = make_rows(&nystrom, &work, &bulk, error);
    double *solutions = NEW(&work, double, nystrom.landmarks.count *FITS * problem->heads);
    ok = ok && solve_fits(&nystrom, &bulk, solutions, error);
    if (ok) {
        score_out_of_fold(&nystrom, solutions, scores);
        *machine = make_machine(&nystrom, solutions, &work);
    }
    return ok;
}
