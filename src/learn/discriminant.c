#include "learn/discriminant.h"

#include "learn/gram.h"
#include "learn/one_thread.h"

#include <lapacke.h>

static const double LEAST_VARIANCE = 1e-6;

static bool second_moments(Team *team, const Rows *rows, FoldSet folds, Arena *arena,
                           double **matrix, Error *error) {
    Moments moments;
    if (!gram_moments(team, rows, folds, arena, &moments, error))
        return false;
    size_t dims = rows->dims;
    for (size_t i = 0; i < dims; i++)
        for (size_t j = 0; j < dims; j++)
            moments.covariance[i * dims + j] += moments.mean[i] * moments.mean[j];
    *matrix = moments.covariance;
    return true;
}

/* Overwrites both matrices. */
static bool find_directions(const Discriminant *problem, double *within, double *between,
                            Arena *scratch, float *directions, Error *error) {
    int dims = problem->within.dims, components = problem->components;
    double variance = 0;
    for (size_t i = 0; i < (size_t)dims; i++)
        variance += within[i * dims + i] / dims;
    for (size_t i = 0; i < (size_t)dims; i++)
        within[i * dims + i] += problem->shrinkage * (variance > LEAST_VARIANCE ? variance : 1);
    double *ratios = NEW(scratch, double, dims),
           *vectors = NEW(scratch, double, (size_t)dims *components);
    lapack_int *failures = NEW(scratch, lapack_int, dims), found, status;
    ON_ONE_THREAD(status = LAPACKE_dsygvx(LAPACK_COL_MAJOR, 1, 'V', 'I', 'L', dims, between, dims,
                                          within, dims, 0, 0, dims - components + 1, dims, 0,
                                          &found, ratios, vectors, dims, failures));
    if (status != 0)
        return fail(error, "the discriminant found no eigenvectors (LAPACK status %d)",
                    (int)status);
    for (int k = components - 1; k >= 0; k--)
        for (int j = 0; j < dims; j++)
            *directions++ = (float)vectors[(size_t)k * dims + j];
    return true;
}

bool discriminant_train(Team *team, const Discriminant *problem, Arena *arena,
                        const float **directions, Error *error) {
    size_t size = (size_t)problem->within.dims * problem->components;
    float *found = NEW(arena, float, size);
    *directions = found;
    ArenaMark mark = arena_mark(arena);
    double *within, *between;
    if (!second_moments(team, &problem->within, problem->folds, arena, &within, error) ||
        !second_moments(team, &problem->between, problem->folds, arena, &between, error) ||
        !team_agree(
            team, team->rank != 0 || find_directions(problem, within, between, arena, found, error),
            error))
        return false;
    team->broadcast(team, found, size * sizeof *found, 0);
    arena_rewind(arena, mark);
    return true;
}
