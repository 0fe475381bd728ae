/* The kernels of the published depth methods. */
#include "shim.h"

#include "features/filter_bank.h"
#include "learn/regression.h"
#include "regions/superpixels.h"
#include "solve/field.h"
#include "solve/l1.h"
#include "solve/multiscale.h"

#include <string.h>

/* Kept from call to call, as the predictor keeps its own. */
static Arena *workspace(void) {
    static Arena arena;
    arena_reset(&arena);
    return &arena;
}

static double copy_out(Plane plane, float *values) {
    memcpy(values, plane.values, PIXELS(plane) * sizeof *values);
    return 0;
}

double shim_filter_bank(uint8_t *rgb, int width, int height, int cell, float *energies,
                        float *histograms) {
    FilterCells cells =
        filter_bank_pool((Image){width, height, rgb}, cell, histograms != NULL, workspace());
    memcpy(energies, cells.energies, PIXELS(cells) * FILTER_ENERGIES * sizeof(float));
    if (histograms)
        memcpy(histograms, cells.histograms, PIXELS(cells) * FILTER_HISTOGRAMS * sizeof(float));
    return 0;
}

double shim_superpixels(uint8_t *rgb, int width, int height, double sigma, double coarseness,
                        int least_area, int32_t *ids) {
    SuperpixelSettings settings = {(float)sigma, (float)coarseness, least_area};
    Superpixels found;
    superpixels_find((Image){width, height, rgb}, &settings, 1, workspace(), &found);
    memcpy(ids, found.map.ids, PIXELS(found.map) * sizeof *ids);
    return found.count;
}

/* `arrays` holds the six arrays of a Field, in its order. */
double shim_field(const float *arrays, int width, int height, double tolerance, float *solution) {
    size_t size = (size_t)width * height;
    Field field = {width,
                   height,
                   arrays,
                   arrays + size,
                   arrays + 2 * size,
                   arrays + 3 * size,
                   arrays + 4 * size,
                   arrays + 5 * size};
    return copy_out(field_solve(&field, (float)tolerance, workspace()), solution);
}

/* A tolerance of 0 asks for the Gaussian field. */
double shim_multiscale(const float *target, const float *trust, const float *links, int width,
                       int height, int scales, double tolerance, float *solution) {
    Multiscale field = {width, height, scales, target, trust, links};
    return copy_out(tolerance > 0 ? multiscale_laplacian(&field, (float)tolerance, workspace())
                                  : multiscale_gaussian(&field, workspace()),
                    solution);
}

/* The terms are the rows of a matrix in compressed sparse rows; the last `bounds` are bounds. */
double shim_l1(const int32_t *starts, const int32_t *columns, const float *factors,
               const float *targets, int count, int bounds, int unknowns, double tolerance,
               double *solution) {
    Arena *arena = workspace();
    L1Term *terms = NEW(arena, L1Term, count);
    for (int k = 0; k < count; k++) {
        terms[k] = (L1Term){starts[k + 1] - starts[k], .target = targets[k],
                            .is_bound = k >= count - bounds};
        memcpy(terms[k].unknowns, columns + starts[k], terms[k].count * sizeof *columns);
        memcpy(terms[k].factors, factors + starts[k], terms[k].count * sizeof *factors);
    }
    memcpy(solution, l1_solve(terms, count, unknowns, tolerance, arena), unknowns * sizeof(double));
    return 0;
}

typedef struct {
    const float *rows;
    size_t size;
} Table;

static size_t fill_row(const void *context, size_t sample, int group, float *rows) {
    const Table *table = context;
    memcpy(rows, table->rows + sample * table->size, table->size * sizeof *rows);
    return group == 0;
}

/* Each row is a sample, and the second of two groups is empty. A negative loss asks for the
 * non-negative fit. */
double shim_regression(const float *rows, int count, int dims, const int *mirror, int loss,
                       double ridge, float *weights) {
    Table table = {rows, dims + REGRESSION_EXTRA};
    Regression problem = {
        "test", count, NEW_ZERO(workspace(), Origin, count), 2, dims, 1, 16, fill_row,
        &table, mirror};
    Team team = team_alone();
    Error error;
    return loss < 0 ? regression_fit_nonnegative(&team, &problem, weights, &error)
                    : regression_fit(&team, &problem, loss, ridge, weights, &error);
}
