#include "learn/multi_ridge.h"

#include "base/numeric.h"
#include "learn/step.h"

#include <cblas.h>
#include <omp.h>
#include <string.h>

enum { BATCH = 128, EXACT_ROWS = 1 << 15, MOST_ITERATIONS = 1000 };
/* Steps to a unit: of a search direction of unit length, and of a row's response. A response stays
 * under 2^22 steps, so a double adds EXACT_ROWS products with a row's values without rounding. */
static const double DIRECTION_STEPS = 0x1p24, RESPONSE_STEPS = 0x1p20, TARGET_STEPS = 0x1p16;

typedef struct {
    double *rows, *responses, *sums;
} Workspace;

typedef struct {
    Team *team;
    const MultiRidge *ridge;
    size_t size; /* dims x problems */
    int threads;
    Workspace *workspaces;
    int64_t *totals;
} Solver;

/* Adds rows^T (weights * responses), where the responses are rows x direction, or the targets. */
static void add_batch(const MultiRidge *ridge, size_t first, const double *direction,
                      const Workspace *work) {
    int count = (int)MIN(BATCH, ridge->count - first), dims = ridge->dims, width = ridge->problems;
    const int16_t *rows = ridge->rows + first * dims;
    for (size_t i = 0; i < (size_t)count * dims; i++)
        work->rows[i] = rows[i];
    if (direction)
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, count, width, dims, 1, work->rows,
                    dims, direction, width, 0, work->responses, width);
    double scale = RESPONSE_STEPS / (DIRECTION_STEPS * RIDGE_ROW_STEPS);
    for (size_t i = 0, cell = first * width; i < (size_t)count * width; i++, cell++)
        work->responses[i] =
            rint(ridge->weights[cell] *
                 (direction ? work->responses[i] * scale : ridge->targets[cell] * TARGET_STEPS));
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, dims, width, count, 1, work->rows, dims,
                work->responses, width, 1, work->sums, width);
}

static void sum_rows(const Solver *solver, const double *direction) {
    memset(solver->totals, 0, solver->size * sizeof *solver->totals);
    for (size_t start = 0; start < solver->ridge->count; start += EXACT_ROWS) {
        size_t end = MIN(start + EXACT_ROWS, solver->ridge->count);
#pragma omp parallel num_threads(solver->threads)
        {
            const Workspace *work = &solver->workspaces[omp_get_thread_num()];
            memset(work->sums, 0, solver->size * sizeof *work->sums);
#pragma omp for schedule(dynamic) nowait
            for (size_t first = start; first < end; first += BATCH)
                add_batch(solver->ridge, first, direction, work);
#pragma omp critical(multi_ridge_totals)
            for (size_t i = 0; i < solver->size; i++)
                solver->totals[i] += (int64_t)work->sums[i];
        }
    }
    solver->team->sum(solver->team, solver->totals, solver->size);
}

static void column_dots(const MultiRidge *ridge, const double *a, const double *b, double *dots) {
    memset(dots, 0, ridge->problems * sizeof *dots);
    for (size_t j = 0, i = 0; j < (size_t)ridge->dims; j++)
        for (int k = 0; k < ridge->problems; k++, i++)
            dots[k] += a[i] * b[i];
}

typedef struct {
    double *solution, *residual, *direction; /* dims x problems */
    double *first_norms, *norms;             /* of the residuals, squared */
} Search;

/* Returns the largest residual, over its start. */
static double iterate(const Solver *solver, const Search *search, Arena *scratch) {
    const MultiRidge *ridge = solver->ridge;
    size_t width = ridge->problems, size = solver->size;
    double *rounded = NEW(scratch, double, size), *image = NEW(scratch, double, size);
    double *factors = NEW(scratch, double, width), *curvatures = NEW(scratch, double, width);
    column_dots(ridge, search->direction, search->direction, factors);
    for (size_t k = 0; k < width; k++)
        factors[k] = factors[k] > 1e-100 ? DIRECTION_STEPS / sqrt(factors[k]) : 0;
    for (size_t i = 0; i < size; i += width)
        for (size_t k = 0; k < width; k++)
            rounded[i + k] = rint(search->direction[i + k] * factors[k]);
    sum_rows(solver, rounded);
    double unit = DIRECTION_STEPS / (RESPONSE_STEPS * RIDGE_ROW_STEPS);
    for (size_t i = 0; i < size; i += width)
        for (size_t k = 0; k < width; k++)
            image[i + k] =
                (double)solver->totals[i + k] * unit + ridge->penalties[k] * rounded[i + k];
    column_dots(ridge, rounded, image, curvatures);
    column_dots(ridge, rounded, search->residual, factors);
    for (size_t k = 0; k < width; k++)
        factors[k] = curvatures[k] > 0 ? factors[k] / curvatures[k] : 0;
    for (size_t i = 0; i < size; i += width) {
        for (size_t k = 0; k < width; k++) {
            search->solution[i + k] += factors[k] * rounded[i + k];
            search->residual[i + k] -= factors[k] * image[i + k];
        }
    }
    double *norms = curvatures, worst = 0;
    column_dots(ridge, search->residual, search->residual, norms);
    for (size_t k = 0; k < width; k++) {
        factors[k] = search->norms[k] > 0 ? norms[k] / search->norms[k] : 0;
        search->norms[k] = norms[k];
        if (search->first_norms[k] > 0)
            worst = MAX(worst, norms[k] / search->first_norms[k]);
    }
    for (size_t i = 0; i < size; i += width)
        for (size_t k = 0; k < width; k++)
            search->direction[i + k] =
                search->residual[i + k] + factors[k] * search->direction[i + k];
    return sqrt(worst);
}

static void start_search(const Solver *solver, const Search *search) {
    sum_rows(solver, NULL);
    for (size_t i = 0; i < solver->size; i++)
        search->residual[i] = search->direction[i] =
            (double)solver->totals[i] / (TARGET_STEPS * RIDGE_ROW_STEPS);
    column_dots(solver->ridge, search->residual, search->residual, search->norms);
    memcpy(search->first_norms, search->norms, solver->ridge->problems * sizeof *search->norms);
}

bool multi_ridge_solve(Team *team, const char *name, const MultiRidge *ridge, double tolerance,
                       double *solutions, Error *error) {
    SCOPED Arena arena = {0};
    size_t width = ridge->problems, size = ridge->dims * width;
    int threads = (int)MIN((size_t)omp_get_max_threads(), ridge->count / BATCH + 1);
    Solver solver = {
        team, ridge, size, threads, NEW(&arena, Workspace, threads), NEW(&arena, int64_t, size)};
    for (int i = 0; i < threads; i++)
        solver.workspaces[i] =
            (Workspace){NEW(&arena, double, (size_t)BATCH * ridge->dims),
                        NEW(&arena, double, BATCH *width), NEW(&arena, double, size)};
    double *vectors = NEW_ZERO(&arena, double, 3 * size + 2 * width);
    Search search = {vectors, vectors + size, vectors + 2 * size, vectors + 3 * size,
                     vectors + 3 * size + width};
    struct {
        size_t iterations;
        double residual;
    } state = {0, 1};
    StateRegion regions[] = {{&state, sizeof state},
                             {vectors, (3 * size + 2 * width) * sizeof *vectors}};
    Step step = step_begin(team, name, regions, COUNT_OF(regions));
    if (state.iterations == 0)
        start_search(&solver, &search);
    bool ok = true;
    while (ok && state.residual > tolerance && state.iterations < MOST_ITERATIONS) {
        ArenaMark mark = arena_mark(&arena);
        state.residual = iterate(&solver, &search, &arena);
        arena_rewind(&arena, mark);
        ok = step_tick(&step, (Report){.done = ++state.iterations, .gap = state.residual}, error);
    }
    if (ok)
        step_end(&step);
    memcpy(solutions, search.solution, size * sizeof *solutions);
    return ok;
}
