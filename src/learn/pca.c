#include "learn/pca.h"

#include "base/numeric.h"
#include "learn/gram.h"
#include "learn/one_thread.h"

#include <lapacke.h>

static const double LEAST_VARIANCE = 1e-6;

/* Overwrites the covariance. */
static bool find_directions(double *covariance, int dims, int components, double whitening,
                            Arena *scratch, float *directions, Error *error) {
    double *variances = NEW(scratch, double, dims);
    double *vectors = NEW(scratch, double, (size_t)dims *components);
    lapack_int *support = NEW(scratch, lapack_int, 2 * (size_t)dims), found;
    lapack_int status;
    ON_ONE_THREAD(status = LAPACKE_dsyevr(LAPACK_COL_MAJOR, 'V', 'I', 'L', dims, covariance, dims,
                                          0, 0, dims - components + 1, dims, 0, &found, variances,
                                          vectors, dims, support));
    if (status != 0)
        return fail(error, "PCA found no eigenvectors (LAPACK status %d)", (int)status);
    double least = LEAST_VARIANCE * (1 + variances[components - 1]);
    for (int k = components - 1; k >= 0; k--) {
        const double *vector = vectors + (size_t)k * dims;
        double largest = 0;
        for (int j = 0; j < dims; j++)
            largest = fabs(vector[j]) > fabs(largest) ? vector[j] : largest;
        double scale = copysign(pow(MAX(variances[k], least), -whitening / 2), largest);
        for (int j = 0; j < dims; j++)
            *directions++ = (float)(scale * vector[j]);
    }
    return true;
}

bool pca_train(Team *team, const Rows *rows, FoldSet folds, int components, double whitening,
               Arena *arena, Projection *projection, Error *error) {
    size_t dims = rows->dims;
    float *mean = NEW(arena, float, dims), *directions = NEW(arena, float, dims *components);
    *projection = (Projection){rows->dims, components, mean, directions};
    ArenaMark mark = arena_mark(arena);
    Moments moments;
    if (!gram_moments(team, rows, folds, arena, &moments, error))
        return false;
    bool ok = team->rank != 0 || find_directions(moments.covariance, rows->dims, components,
                                                 whitening, arena, directions, error);
    if (!team_agree(team, ok, error))
        return false;
    team->broadcast(team, directions, dims * components * sizeof *directions, 0);
    for (size_t j = 0; j < dims; j++)
        mean[j] = (float)moments.mean[j];
    arena_rewind(arena, mark);
    return true;
}

Rows pca_apply(const Projection *projection, const Rows *rows, Arena *bulk) {
    size_t width = projection->components;
    RowBlock *blocks = NEW_COPY(bulk, RowBlock, rows->blocks, rows->block_count);
    for (size_t i = 0; i < rows->block_count; i++)
        blocks[i].features = NEW(bulk, float, blocks[i].count *width);
#pragma omp parallel for schedule(dynamic, 16)
    for (size_t i = 0; i < rows->block_count; i++) {
        for (size_t row = 0; row < blocks[i].count; row++)
            project(projection, rows->blocks[i].features + row * rows->dims,
                    (float *)blocks[i].features + row * width);
    }
    return (Rows){blocks, rows->block_count, projection->components};
}
